package io.commprobe.internal.protocol;

import io.commprobe.Communicator;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * The first call on a transport, which gives every rank the host of each rank. It is a reduction
 * over the control tree, so it needs few connections, avoids a dead link, and fails on all ranks.
 *
 * <p>A message has one entry for each host: the length and text of its key, and the length and
 * numbers of its ranks. So a rank receives at most 4 B for each rank, up the tree and again down.
 */
public final class HostDiscovery implements Function<CollectiveCall, List<String>> {
  /** Where first contact can block, a host's ranks connect to each other up to this count. */
  private static final int MAX_CONNECTED_RANKS = 16;

  private final Endpoint self;
  private final ControlPlane control;
  private final byte[] localEntry;

  private HostDiscovery(Endpoint self, String hostKey) {
    this.self = self;
    control = new ControlPlane(self);
    localEntry =
        encode(Map.of(hostKey, ByteBuffer.allocate(Integer.BYTES).putInt(self.rank).array()));
  }

  /**
   * Returns the host name of each rank. Containers and cloned images often share a name, so hosts
   * with one name and different IDs get the suffixes #1, #2 and so on, by their lowest ranks.
   */
  public static List<String> discoverHosts(
      Communicator comm, String hostName, long hostId, Duration timeout) {
    Endpoint self = new Endpoint(comm, ProbeOptions.builder().timeout(timeout).build());
    try {
      HostDiscovery discovery = new HostDiscovery(self, hostId + " " + hostName);
      return discovery.control.runAttachCall(discovery);
    } catch (CallFailure failure) {
      throw failure.toException();
    } finally {
      self.buffers.close();
    }
  }

  @Override
  public List<String> apply(CollectiveCall call) {
    call.setPhase("in attach, while sharing host names");
    List<String> hosts = decodeNames(call.combine(localEntry, new Merger()));
    List<Integer> localRanks = new HostIndex(hosts).findRanks(hosts.get(self.rank));
    control.connectPeers(localRanks.size() <= MAX_CONNECTED_RANKS ? localRanks : List.of());
    control.connectPeers(Tree.createVariants(hosts, self.rank).get(0).neighbours);
    call.awaitBarrier();
    return hosts;
  }

  /** Not a lambda, since linking one would take milliseconds of the attach. */
  private static final class Merger implements BinaryOperator<byte[]> {
    @Override
    public byte[] apply(byte[] first, byte[] second) {
      Map<String, byte[]> ranksByHost = new HashMap<>();
      addEntries(first, ranksByHost);
      addEntries(second, ranksByHost);
      return encode(ranksByHost);
    }
  }

  private static byte[] encode(Map<String, byte[]> ranksByHost) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Map.Entry<String, byte[]> host : ranksByHost.entrySet()) {
      for (byte[] field :
          List.of(host.getKey().getBytes(StandardCharsets.UTF_8), host.getValue())) {
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(field.length).array());
        out.writeBytes(field);
      }
    }
    return out.toByteArray();
  }

  private static void addEntries(byte[] message, Map<String, byte[]> ranksByHost) {
    for (ByteBuffer in = ByteBuffer.wrap(message); in.hasRemaining(); ) {
      byte[] text = new byte[in.getInt()];
      in.get(text);
      String key = new String(text, StandardCharsets.UTF_8);
      byte[] known = ranksByHost.getOrDefault(key, ControlConnection.EMPTY);
      byte[] ranks = Arrays.copyOf(known, known.length + in.getInt());
      in.get(ranks, known.length, ranks.length - known.length);
      ranksByHost.put(key, ranks);
    }
  }

  private List<String> decodeNames(byte[] message) {
    Map<String, byte[]> ranksByHost = new HashMap<>();
    addEntries(message, ranksByHost);
    String[] keys = new String[self.size];
    for (Map.Entry<String, byte[]> host : ranksByHost.entrySet()) {
      for (ByteBuffer ranks = ByteBuffer.wrap(host.getValue()); ranks.hasRemaining(); ) {
        keys[ranks.getInt()] = host.getKey();
      }
    }
    HostIndex hosts = new HostIndex(Arrays.asList(keys));
    List<String> names = new ArrayList<>();
    for (int host = 0; host < hosts.countHosts(); host++) {
      names.add(hosts.getName(host).split(" ", 2)[1]);
    }
    HostIndex hostsByName = new HostIndex(names);
    String[] labels = new String[self.size];
    for (int host = 0; host < hosts.countHosts(); host++) {
      List<Integer> sameName = hostsByName.findRanks(names.get(host));
      int number = Collections.binarySearch(sameName, host) + 1;
      String label = names.get(host) + (sameName.size() > 1 ? "#" + number : "");
      for (int rank : hosts.getRanks(host)) {
        labels[rank] = label;
      }
    }
    return List.of(labels);
  }
}
