package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.Fabric;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Topology;
import java.nio.LongBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The open and the recently closed faults, with hysteresis and damping. A fault that returns soon
 * after its recovery is intermittent, and stays open until it has been absent for a hold time.
 */
final class FaultTable {
  /** A fault that returns within this time, or its last hold time, is intermittent. */
  private static final long MEMORY_NANOS = 600_000_000_000L;

  private static final long MIN_HOLD_NANOS = 60_000_000_000L;

  /** The hold time is this many times the absence before the return, whose length varies. */
  private static final int HOLD_FACTOR = 4;

  private static final int GOOD_RETESTS = 2;

  /** Rare retests can all fall between the episodes of an intermittent fault. */
  private static final int GOOD_RETESTS_IF_INTERMITTENT = 8;

  private static final int MIN_RETEST_ROUNDS = 2;

  /** Retests get rarer with age if they leave messages pending, or the fault is as built. */
  private static final int BACKOFF_DIVISOR = 8;

  /**
   * A fault and its history. Times are since the monitor's start.
   *
   * @param fault with its latest bad values, or once closed, with those of its recovery
   * @param changedNanos when it was opened or closed
   * @param holdNanos 0 unless it is intermittent
   * @param goodCount the good retests in a row
   * @param retestRound the round from which a retest is due
   */
  record Entry(
      Fault fault,
      boolean isOpen,
      long changedNanos,
      long lastBadNanos,
      long holdNanos,
      long goodCount,
      long openedRound,
      long retestRound) {}

  private final HostIndex hosts;
  private final Map<Fault.Key, Entry> entries = new LinkedHashMap<>();
  private Fabric fabric;
  private long nowNanos;
  private long round;

  FaultTable(HostIndex hosts) {
    this.hosts = hosts;
    fabric = new Fabric(hosts, Topology.NONE);
  }

  Fabric getFabric() {
    return fabric;
  }

  void setFabric(Fabric value) {
    fabric = value;
  }

  /** Sets the time and the round of the changes that follow, and forgets old recoveries. */
  void setTime(long elapsedNanos, long roundCount) {
    nowNanos = elapsedNanos;
    round = roundCount;
    entries
        .values()
        .removeIf(
            entry ->
                !entry.isOpen()
                    && nowNanos - entry.changedNanos() > Math.max(MEMORY_NANOS, entry.holdNanos()));
  }

  /** Opens a fault, or updates the values of the open one. */
  void recordBad(Fault fault) {
    Entry old = entries.get(fault.getKey(hosts));
    boolean wasOpen = old != null && old.isOpen();
    long holdNanos = old == null ? 0 : old.holdNanos();
    if (old != null && !wasOpen) {
      holdNanos = Math.max(MIN_HOLD_NANOS, HOLD_FACTOR * (nowNanos - old.lastBadNanos()));
    }
    long changedNanos = old != null && wasOpen ? old.changedNanos() : nowNanos;
    long openedRound = old != null && wasOpen ? old.openedRound() : round;
    boolean backsOff = fault.isFailure() || fault.cause() == Fault.Cause.SLOW_START;
    long delay =
        Math.max(MIN_RETEST_ROUNDS, backsOff ? (round - openedRound) / BACKOFF_DIVISOR : 0);
    entries.put(
        fault.getKey(hosts),
        new Entry(fault, true, changedNanos, nowNanos, holdNanos, 0, openedRound, round + delay));
  }

  /** Counts a good retest of an open fault, whose values {@code good} has, and may close it. */
  void recordGood(Fault good) {
    Entry old = entries.get(good.getKey(hosts));
    if (old == null || !old.isOpen()) {
      return;
    }
    boolean isIntermittent = old.holdNanos() > 0;
    boolean stays =
        old.goodCount() + 1 < (isIntermittent ? GOOD_RETESTS_IF_INTERMITTENT : GOOD_RETESTS)
            || nowNanos - old.lastBadNanos() < old.holdNanos();
    entries.put(
        good.getKey(hosts),
        new Entry(
            stays ? old.fault() : old.fault().withSample(good.sample(), good.slowdown()),
            stays,
            stays ? old.changedNanos() : nowNanos,
            old.lastBadNanos(),
            old.holdNanos(),
            old.goodCount() + 1,
            old.openedRound(),
            round + (isIntermittent ? MIN_RETEST_ROUNDS : 1)));
  }

  List<Entry> listEntries() {
    return List.copyOf(entries.values());
  }

  List<Fault> listOpen(Fault.Cause cause) {
    return listOpen().stream().filter(fault -> fault.cause() == cause).toList();
  }

  List<Fault> listOpen() {
    return entries.values().stream().filter(Entry::isOpen).map(Entry::fault).toList();
  }

  /** Returns the open faults that affect a link. */
  List<Fault> listCovering(int rankA, int rankB) {
    return entries.isEmpty()
        ? List.of()
        : listOpen().stream().filter(fault -> fault.covers(fabric, rankA, rankB)).toList();
  }

  boolean isCovered(Sample sample) {
    return isCovered(sample.rankA(), sample.rankB(), sample.hasFailed());
  }

  /**
   * Returns whether an open fault explains a link that has failed or, without {@code hasFailed},
   * has degraded. A link that was slow from the start can still degrade.
   */
  boolean isCovered(int rankA, int rankB, boolean hasFailed) {
    return listCovering(rankA, rankB).stream()
        .anyMatch(
            fault -> fault.isFailure() || (!hasFailed && fault.cause() == Fault.Cause.DEGRADATION));
  }

  void write(LongStream.Builder output) {
    output.add(entries.size());
    for (Entry entry : entries.values()) {
      entry.fault().write(output);
      output.add(entry.isOpen() ? 1 : 0).add(entry.changedNanos()).add(entry.lastBadNanos());
      output.add(entry.holdNanos()).add(entry.goodCount());
      output.add(entry.openedRound()).add(entry.retestRound());
    }
  }

  void read(LongBuffer in) {
    entries.clear();
    for (long count = in.get(); count > 0; count--) {
      Fault fault = Fault.read(in);
      entries.put(
          fault.getKey(hosts),
          new Entry(
              fault, in.get() != 0, in.get(), in.get(), in.get(), in.get(), in.get(), in.get()));
    }
  }
}
