package io.commprobe.mpi.internal;

import io.commprobe.Probe;
import io.commprobe.SweepResult;
import io.commprobe.internal.transport.EchoCommunicator;
import io.commprobe.internal.transport.Exchange;
import io.commprobe.internal.transport.NativeCommunicator;
import java.nio.ByteBuffer;

/**
 * Runs sweeps against an echo, so that the JVM loads and compiles the code around the timed loop.
 * During a real sweep, each compilation on either rank's core would stall both ranks.
 */
final class SweepWarmUp implements AutoCloseable {
  /** As many as a default sweep has, but small enough to cost no time and leave no garbage. */
  private static final long[] SIZES = {
    1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096,
    8192
  };

  /** The echo's time jumps here, so that the sweep also locates a protocol switch. */
  private static final int SWITCH_BYTES = 2048;

  private final Probe probe = Probe.over(new NativeEcho());

  void runSweep() {
    SweepResult sweep = probe.between(0, 1).sweep(SIZES);
    sweep.fit();
    sweep.model();
  }

  @Override
  public void close() {
    probe.close();
  }

  /** An echo that takes the code paths of an MPI library. */
  private static final class NativeEcho extends EchoCommunicator implements NativeCommunicator {
    NativeEcho() {
      super((bytes, startNanos) -> (bytes < SWITCH_BYTES ? 1000 : 4000) + bytes / 4);
    }

    @Override
    public boolean timeBatches(
        Exchange exchange, long[] timestamps, int repetitions, long timeoutNanos) {
      exchange(exchange.out(), 1, exchange.in(), 1, exchange.peer(), exchange.tag(), timeoutNanos);
      timestamps[0] = nanoTime();
      for (int batch = 1; batch < timestamps.length; batch++) {
        timestamps[batch] = advanceClock(repetitions);
      }
      return true;
    }

    @Override
    public boolean warmUp(boolean windows, long timeoutNanos) {
      return true;
    }

    @Override
    public ByteBuffer allocate(int bytes) {
      return ByteBuffer.allocateDirect(bytes);
    }

    @Override
    public void release(ByteBuffer buffer) {}

    @Override
    public void enter() {}

    @Override
    public void exit() {}

    @Override
    public boolean hasEnded() {
      return false;
    }

    @Override
    public void recordCallOutcome(boolean timedOut) {}
  }
}
