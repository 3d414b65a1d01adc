package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Communicator;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.SweepResult;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.mpi.MpiOptions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;

/** What every Communicator must do. All ranks run it; the first and the last form the pair. */
final class Contract {
  private static final long LONG_TIMEOUT_NANOS = 30_000_000_000L;
  private static final long SHORT_TIMEOUT_NANOS = 20_000_000;
  private static final int FIRST_TAG = 30_000;

  private final Communicator comm;
  private final boolean first;
  private final int peer;
  private int tag = FIRST_TAG;

  private Contract(Communicator comm) {
    this.comm = comm;
    first = comm.rank() == 0;
    peer = comm.size() - 1 - comm.rank();
  }

  /** Takes the path and part of the library's name that results must show. */
  public static void main(String[] args) {
    check(Connector.openWorld(MpiOptions.defaults(), Duration.ofSeconds(30)), args[0], args[1]);
    System.out.println("passed");
  }

  static void check(Communicator comm, String path, String library) {
    assertThat(comm.description().path()).isEqualTo(path);
    assertThat(comm.description().library()).contains(library);
    assertThat(comm.description().hosts()).hasSize(comm.size()).doesNotContain("");
    Contract contract = new Contract(comm);
    contract.runOnPair(Contract::checkMessageSizes);
    contract.runOnPair(Contract::checkOrderAndTags);
    contract.runOnPair(Contract::checkReceiveTimeout);
    contract.runOnPair(Contract::checkSendTimeout);
    contract.runOnPair(Contract::checkWindowExchange);
    contract.runOnPair(Contract::checkPartialWindow);
    contract.checkProbe();
  }

  private void runOnPair(Consumer<Contract> check) {
    tag += 2;
    if (first || comm.rank() == comm.size() - 1) {
      check.accept(this);
    }
  }

  private static ByteBuffer createBuffer(int bytes, int value) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(bytes);
    for (int i = 0; i < bytes; i++) {
      buffer.put(i, (byte) (value + i % 251));
    }
    return buffer;
  }

  private void send(ByteBuffer message, int withTag) {
    assertThat(comm.send(message, peer, withTag, LONG_TIMEOUT_NANOS)).isTrue();
  }

  private void assertReceives(ByteBuffer message, int withTag) {
    ByteBuffer in = ByteBuffer.allocateDirect(message.limit() + 8);
    assertThat(comm.receive(in, peer, withTag, LONG_TIMEOUT_NANOS)).isTrue();
    assertThat(in.slice(0, message.limit())).isEqualTo(message);
    assertThat(in.getLong(message.limit())).as("bytes past the limit").isZero();
    assertThat(in.remaining()).isEqualTo(in.capacity());
  }

  private void checkMessageSizes() {
    for (int bytes : new int[] {0, 1, 4095, 70_001, 3_000_000}) {
      ByteBuffer message = createBuffer(bytes + 8, bytes + 1).limit(bytes);
      if (first) {
        send(message, tag);
      }
      assertReceives(message, tag);
      if (!first) {
        send(message, tag);
      }
    }
  }

  private void checkOrderAndTags() {
    if (first) {
      comm.send(createBuffer(8, 1), peer, tag, 0);
      comm.send(createBuffer(8, 2), peer, tag, 0);
      comm.send(createBuffer(8, 3), peer, 32_767, 0);
      assertReceives(createBuffer(1, 4), tag);
    } else {
      comm.await(peer, 32_767, LONG_TIMEOUT_NANOS);
      assertReceives(createBuffer(8, 3), 32_767);
      assertReceives(createBuffer(8, 1), tag);
      assertReceives(createBuffer(8, 2), tag);
      send(createBuffer(1, 4), tag);
    }
  }

  private void checkReceiveTimeout() {
    if (first) {
      long start = comm.nanoTime();
      assertThat(comm.receive(createBuffer(8, 0), peer, tag, SHORT_TIMEOUT_NANOS)).isFalse();
      assertThat(
              comm.exchange(
                  createBuffer(8, 0), 0, createBuffer(8, 0), 3, peer, tag, SHORT_TIMEOUT_NANOS))
          .isFalse();
      comm.await(peer, tag, SHORT_TIMEOUT_NANOS);
      assertThat(comm.nanoTime() - start).isGreaterThanOrEqualTo(3 * SHORT_TIMEOUT_NANOS);
      send(createBuffer(1, 0), tag + 1);
      assertReceives(createBuffer(8, 5), tag);
    } else {
      assertReceives(createBuffer(1, 0), tag + 1);
      send(createBuffer(8, 5), tag);
    }
  }

  // Intel MPI buffers a message that no receive matches, so copying it must outlast the timeout.
  private void checkSendTimeout() {
    int bytes = 16_000_000;
    if (first) {
      assertThat(comm.send(createBuffer(bytes, 6), peer, tag, 500_000)).isFalse();
      System.gc();
      send(createBuffer(1, 0), tag + 1);
      assertReceives(createBuffer(1, 0), tag + 1);
    } else {
      assertReceives(createBuffer(1, 0), tag + 1);
      assertReceives(createBuffer(bytes, 6), tag);
      send(createBuffer(1, 0), tag + 1);
    }
  }

  private void checkWindowExchange() {
    ByteBuffer in = createBuffer(100_000, 0);
    ByteBuffer out = createBuffer(100_000, comm.rank() + 1);
    assertThat(
            comm.exchange(out, first ? 64 : 5, in, first ? 5 : 64, peer, tag, LONG_TIMEOUT_NANOS))
        .isTrue();
    assertThat(in).isEqualTo(createBuffer(100_000, peer + 1));
  }

  private void checkPartialWindow() {
    ByteBuffer in = createBuffer(8, 0);
    if (first) {
      comm.await(peer, tag, LONG_TIMEOUT_NANOS);
      assertThat(comm.exchange(in, 0, in, 3, peer, tag, SHORT_TIMEOUT_NANOS)).isFalse();
      assertThat(in).isEqualTo(createBuffer(8, 7));
      send(createBuffer(1, 0), tag + 1);
      ByteBuffer next = createBuffer(8, 0);
      assertThat(comm.exchange(next, 0, next, 3, peer, tag, LONG_TIMEOUT_NANOS)).isTrue();
      assertThat(next).isEqualTo(createBuffer(8, 9));
    } else {
      send(createBuffer(8, 7), tag);
      assertReceives(createBuffer(1, 0), tag + 1);
      assertThat(comm.exchange(createBuffer(8, 9), 3, in, 0, peer, tag, LONG_TIMEOUT_NANOS))
          .isTrue();
    }
  }

  private void checkProbe() {
    int last = comm.size() - 1;
    try (Probe probe =
        Probe.over(comm, ProbeOptions.builder().budget(Duration.ofMillis(400)).build())) {
      SweepResult sweep = probe.between(last, 0).sweep(0, 1, 5000, 1 << 20);
      assertThat(sweep.conditions().ranks()).containsExactly(last, 0);
      assertThat(sweep.measurements().size() + sweep.unreachedBytes().size()).isEqualTo(4);
      for (Measurement measurement : sweep.measurements()) {
        // No transport takes under 10 ns, or copies at over 1 TB/s.
        assertThat(measurement.oneWayMicros()).isBetween(0.01 + measurement.bytes() / 1e6, 30e6);
      }
      if (probe.rank() < 2) {
        assertThat(probe.with(1 - probe.rank()).latency().roundTrips().count()).isPositive();
      }
      for (Mode mode : Mode.values()) {
        Measurement measured = probe.between(1, 0).inMode(mode).measure(20_000);
        assertThat(measured.reverse().isPresent()).isEqualTo(mode == Mode.STREAM);
      }
      LinkReport links = probe.links(LinkOptions.builder().bytes(50_000).keepMatrix(true).build());
      assertThat(links.counts().total()).isEqualTo(comm.size() * last / 2);
      assertThat(links.counts().failed()).isZero();
      assertThat(links.matrix().isPresent()).isEqualTo(first);
    }
  }
}
