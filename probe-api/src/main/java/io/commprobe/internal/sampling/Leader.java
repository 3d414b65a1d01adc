package io.commprobe.internal.sampling;

import io.commprobe.Caveat;
import io.commprobe.internal.protocol.ControlConnection;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.Exchange;
import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The side of a pair that chooses the traffic and reads the clock. */
public final class Leader {
  static final String LAST_PHASE = "while sharing the result";

  /** Buffers up to this size are allocated at once, since growing them faults in new pages. */
  private static final int MAX_RESERVED_BYTES = 4 << 20;

  private final Endpoint self;
  private final TrafficResources resources;
  private final TimedLoop loop;
  private final ControlConnection connection;
  private final int tag;
  private final int reservedBytes;
  private final long seed;
  private final Runnable heartbeat;
  private final EnumSet<Caveat> caveats = EnumSet.noneOf(Caveat.class);
  private List<TimedBurst> previousBursts = List.of();

  /** Creates the leader of a call whose largest size is {@code maxBytes}. */
  public Leader(
      Endpoint self,
      TrafficResources resources,
      ControlConnection connection,
      int tag,
      int maxBytes,
      Runnable heartbeat) {
    this.self = self;
    this.resources = resources;
    this.connection = connection;
    this.tag = tag;
    this.heartbeat = heartbeat;
    loop = new TimedLoop(self, resources, connection, true);
    reservedBytes = Math.min(maxBytes, MAX_RESERVED_BYTES);
    seed = resources.newSeed();
  }

  /** Sends one verified message each way, and returns how many nanoseconds that took. */
  public long verify(TrafficPattern pattern, int bytes) {
    Burst burst =
        new Burst(pattern == TrafficPattern.PING ? pattern : TrafficPattern.BOTH, bytes, 1, 1);
    Pass pass = new Pass(List.of(burst), tag, reservedBytes, seed, 0);
    Exchange exchange = startPass(pass);
    long[] timestamps = new long[2];
    loop.timeBatches(burst, exchange, timestamps, 1);
    loop.finishBurst(pass, 0, exchange);
    loop.finishPass(pass);
    return Math.max(1, timestamps[1] - timestamps[0]);
  }

  /** Runs one pass, and returns for each burst the start of its timed batches and their ends. */
  long[][] runBursts(List<TimedBurst> bursts) {
    List<Burst> requests = new ArrayList<>();
    long[][] timestamps = new long[bursts.size()][];
    for (TimedBurst burst : bursts) {
      timestamps[requests.size()] = new long[burst.leadInBatches() + burst.batchCount() + 1];
      requests.add(burst.toBurst());
    }
    Pass pass = new Pass(requests, tag, reservedBytes, seed, resources.newSeed());
    Exchange exchange = startPass(pass);
    for (int i = 0; i < timestamps.length; i++) {
      TimedBurst burst = bursts.get(i);
      exchange = i == 0 ? exchange : loop.prepareBurst(pass, i);
      loop.timeBatches(requests.get(i), exchange, timestamps[i], burst.repetitions());
      loop.repeat(requests.get(i), exchange, burst.trailingRepetitions());
      loop.finishBurst(pass, i, exchange);
      timestamps[i] =
          Arrays.copyOfRange(timestamps[i], burst.leadInBatches(), timestamps[i].length);
    }
    previousBursts = bursts;
    markCollections(loop.finishPass(pass));
    return timestamps;
  }

  // The follower fills its buffers while this rank does.
  private Exchange startPass(Pass pass) {
    heartbeat.run();
    loop.allocateBuffers(pass);
    connection.post(Longs.encode(pass.encode()));
    Exchange exchange = loop.preparePass(pass);
    receiveReply();
    return exchange;
  }

  private long[] receiveReply() {
    long[] fields = Longs.decode(connection.receive());
    markCollections(fields[Pass.COLLECTIONS]);
    previousBursts = List.of();
    if (fields[Pass.NOT_COMPILED] != 0) {
      caveats.add(Caveat.NOT_COMPILED);
    }
    return fields;
  }

  private void markCollections(long bits) {
    for (int i = 0; bits != 0 && i < previousBursts.size(); i++) {
      if ((bits >> i & 1) != 0) {
        previousBursts.get(i).series().markCollected();
      }
    }
  }

  /** Returns the caveats known so far that apply to every size. */
  public Set<Caveat> getCaveats() {
    return EnumSet.copyOf(caveats);
  }

  /** Ends the traffic, and completes the caveats. */
  public void finish() {
    connection.setPhase(LAST_PHASE);
    connection.post(Longs.encode(new Pass(List.of(), tag, 0, 0, 0).encode()));
    long[] fields = receiveReply();
    if (fields[Pass.CORE] != 0 && fields[Pass.CORE] == self.machine.readCoreId()) {
      caveats.add(Caveat.SHARED_CORE);
    }
    if (fields[Pass.QUOTA_LIMITED] != 0 || loop.wasQuotaLimited()) {
      caveats.add(Caveat.CPU_QUOTA);
    }
  }
}
