package io.commprobe.internal.transport;

import io.commprobe.Communicator;
import io.commprobe.Communicator.Description;
import io.commprobe.Conditions;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.Version;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** This rank's end of the transport: its identity, clock, timeouts and buffers. */
public final class Endpoint {
  private static final long MAX_GRACE_NANOS = 250_000_000;

  public final Communicator comm;
  public final ProbeOptions options;
  public final Description description;
  public final Machine machine;
  public final int rank;
  public final int size;

  /** The probe's configured timeout. Waits of a pair call use {@link #getTimeoutNanos()}. */
  public final long timeoutNanos;

  /**
   * The time allowed for a notification to arrive, and the longest that a busy rank stays silent.
   */
  public final long graceNanos;

  public final BufferPool buffers;

  private long scopedTimeoutNanos;

  public Endpoint(Communicator comm, ProbeOptions options) {
    this.comm = comm;
    this.options = options;
    size =
        (int) Checks.requireBetween("the communicator's size", 1, Integer.MAX_VALUE, comm.size());
    rank = (int) Checks.requireBetween("the communicator's rank", 0, size - 1L, comm.rank());
    Description provided = comm.description();
    description =
        provided != null
            ? provided
            : new Description("", "mock", Collections.nCopies(size, ""), false);
    Checks.requireBetween("the number of hosts", size, size, description.hosts().size());
    machine =
        comm instanceof Machine simulated
            ? simulated
            : description.realClock() ? new RealMachine() : new Machine() {};
    timeoutNanos = options.timeout().toNanos();
    scopedTimeoutNanos = timeoutNanos;
    graceNanos = getGraceNanos();
    buffers = new BufferPool(comm, machine instanceof RealMachine);
  }

  /** Returns the timeout in force: the configured one, unless {@link #runWithTimeout} is active. */
  public long getTimeoutNanos() {
    return scopedTimeoutNanos;
  }

  /** Returns the grace period that belongs to {@link #getTimeoutNanos()}. */
  public long getGraceNanos() {
    return computeGraceNanos(scopedTimeoutNanos);
  }

  /** Returns the grace period that belongs to a timeout. */
  public static long computeGraceNanos(long timeoutNanos) {
    return Math.max(1, Math.min(timeoutNanos / 20, MAX_GRACE_NANOS));
  }

  /** Runs {@code body} with a timeout of at most {@code maxTimeoutNanos}. */
  public <T> T runWithTimeout(long maxTimeoutNanos, Supplier<T> body) {
    long outerTimeoutNanos = scopedTimeoutNanos;
    scopedTimeoutNanos = Math.min(outerTimeoutNanos, maxTimeoutNanos);
    try {
      return body.get();
    } finally {
      scopedTimeoutNanos = outerTimeoutNanos;
    }
  }

  public long readClock() {
    return comm.nanoTime();
  }

  public long getRemainingNanos(long deadline) {
    return Math.max(0, deadline - readClock());
  }

  public String formatRank(int other) {
    return Formats.formatRank(other, description.hosts().get(other));
  }

  public Conditions createConditions(List<Integer> ranks, Mode mode, long epochMillis) {
    List<String> hosts = new ArrayList<>();
    for (int member : ranks) {
      hosts.add(description.hosts().get(member));
    }
    return new Conditions(
        description.library(),
        description.path(),
        System.getProperty("java.vm.name") + " " + System.getProperty("java.runtime.version"),
        ranks,
        hosts,
        Instant.ofEpochMilli(epochMillis),
        mode,
        options,
        Version.CURRENT);
  }

  public void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new ProbeException(Kind.FAILED, "the thread was interrupted");
    }
  }
}
