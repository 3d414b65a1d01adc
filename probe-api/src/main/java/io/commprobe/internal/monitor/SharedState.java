package io.commprobe.internal.monitor;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * The part of the monitor's state that every rank has a copy of, so that any rank can be the root.
 * The ranks of a call make the same changes to it. A rank that missed a call receives the newest
 * copy in its next one, which has a member of the previous call since both are majorities.
 */
final class SharedState {
  private static final int MAX_SUSPECTS = 32;
  private static final int MAX_RECOVERIES = 16;

  /**
   * A rank that has missed calls and sent no heartbeat.
   *
   * @param sinceNanos the monitor's age at the first of them
   */
  record Absence(long sinceNanos, long missedCount) {}

  private final HostIndex hosts;
  private final Map<Fault.Key, Fault> faults = new LinkedHashMap<>();
  private final List<Sample> suspects = new ArrayList<>();
  private final List<Sample> recoveries = new ArrayList<>();
  private Map<Integer, Absence> absences = new TreeMap<>();
  private long roundCount;
  private long measuredRoundCount;
  private long version;

  SharedState(HostIndex hosts) {
    this.hosts = hosts;
  }

  /** Makes the copies of a call's ranks equal to the newest one. */
  void synchronize(Reducer reducer) {
    long[] local = encode();
    long digest = Arrays.hashCode(local);
    long[] range = reducer.max(digest, -digest);
    if (range[0] != -range[1]) {
      decode(
          reducer.reduce(
              local, (first, second) -> Arrays.compare(first, second) >= 0 ? first : second));
    }
  }

  private long[] encode() {
    LongStream.Builder output =
        LongStream.builder().add(version).add(roundCount).add(measuredRoundCount);
    output.add(faults.size());
    faults.values().forEach(fault -> fault.write(output));
    for (List<Sample> samples : List.of(suspects, recoveries)) {
      output.add(samples.size());
      samples.forEach(sample -> sample.write(output));
    }
    absences.forEach(
        (rank, absence) -> output.add(rank).add(absence.sinceNanos()).add(absence.missedCount()));
    return output.build().toArray();
  }

  private void decode(long[] encoded) {
    LongBuffer input = LongBuffer.wrap(encoded);
    version = input.get();
    roundCount = input.get();
    measuredRoundCount = input.get();
    faults.clear();
    for (long count = input.get(); count > 0; count--) {
      Fault fault = Fault.read(input);
      faults.put(fault.getKey(hosts), fault);
    }
    for (List<Sample> samples : List.of(suspects, recoveries)) {
      samples.clear();
      for (long count = input.get(); count > 0; count--) {
        samples.add(Sample.read(input));
      }
    }
    absences = new TreeMap<>();
    while (input.hasRemaining()) {
      absences.put((int) input.get(), new Absence(input.get(), input.get()));
    }
  }

  long getRoundCount() {
    return roundCount;
  }

  /** Returns the number of rounds in which both ranks of some link were present. */
  long getMeasuredRoundCount() {
    return measuredRoundCount;
  }

  void countRound(boolean wasMeasured) {
    measuredRoundCount += wasMeasured ? 1 : 0;
    roundCount++;
    version++;
  }

  List<Fault> listFaults() {
    return List.copyOf(faults.values());
  }

  /** Opens a fault, or replaces the one with the same key. */
  void putFault(Fault fault) {
    faults.put(fault.getKey(hosts), fault);
    version++;
  }

  void closeFault(Fault fault) {
    faults.remove(fault.getKey(hosts));
    version++;
  }

  /** Keeps the retest that closed a fault, for the events of ranks that missed it. */
  void addRecovery(Sample retest) {
    recoveries.add(retest);
    if (recoveries.size() > MAX_RECOVERIES) {
      recoveries.remove(0);
    }
  }

  List<Sample> listRecoveries() {
    return List.copyOf(recoveries);
  }

  /** Returns whether an open fault explains a slow link, or if {@code dead}, a failed one. */
  boolean isCovered(int rankA, int rankB, boolean dead) {
    for (Fault fault : faults.values()) {
      if ((fault.isDead() || !dead) && fault.covers(hosts, rankA, rankB)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a sample's link has an open fault that is not on the host of {@code rank}. */
  boolean isCoveredElsewhere(int rank, Sample sample) {
    boolean covered = false;
    for (Fault fault : faults.values()) {
      if (fault.covers(hosts, sample.rankA(), sample.rankB())) {
        if (hosts.countHosts() <= 2
            || (fault.hasOneEnd() && hosts.isSameHost(fault.rank(), rank))) {
          return false;
        }
        covered = true;
      }
    }
    return covered;
  }

  /** Returns the bad samples that await a retest, the oldest first. */
  List<Sample> listSuspects() {
    return List.copyOf(suspects);
  }

  /** Adds a bad sample. If there are too many, the least severe one is dropped. */
  void addSuspect(Sample sample) {
    if (suspects.stream().noneMatch(suspect -> suspect.getPair() == sample.getPair())) {
      suspects.add(sample);
      version++;
    }
    if (suspects.size() > MAX_SUSPECTS) {
      suspects.remove(
          Collections.min(suspects, Comparator.comparingDouble(Sample::computeSlowdown)));
    }
  }

  void removeSuspect(Sample suspect) {
    suspects.remove(suspect);
    version++;
  }

  Map<Integer, Absence> getAbsences() {
    return Collections.unmodifiableMap(absences);
  }

  void setAbsences(Map<Integer, Absence> value) {
    absences = new TreeMap<>(value);
    version++;
  }
}
