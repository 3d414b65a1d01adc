package io.commprobe.internal.monitor;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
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
  private static final int MAX_OUTLIERS = 64;

  /**
   * A rank that has missed calls and sent no heartbeat.
   *
   * @param sinceNanos the monitor's age at the first of them
   */
  record Absence(long sinceNanos, long missedCount) {}

  final FaultTable faults;

  /** The bad samples that await a retest, the oldest first. */
  final List<Sample> outliers = new ArrayList<>();

  private long deferredCount;
  private Map<Integer, Absence> absences = new TreeMap<>();
  private long callCount;
  private long roundCount;
  private long measuredRoundCount;
  private double computeScale = 1;

  /** Grows with each call, and with each change between calls, which spreads through notes. */
  private long faultsVersion;

  SharedState(HostIndex hosts) {
    faults = new FaultTable(hosts);
  }

  long computeDigest() {
    return Arrays.hashCode(encode());
  }

  /** Makes the copies of a call's ranks equal to the newest one, if their digests differ. */
  void beginCall(Reducer reducer, boolean digestsDiffer, long elapsedNanos) {
    if (digestsDiffer) {
      decode(
          reducer.reduce(
              encode(), (first, second) -> Arrays.compare(first, second) >= 0 ? first : second));
    }
    faultsVersion = ++callCount << Integer.SIZE;
    faults.setTime(elapsedNanos, roundCount);
  }

  void beginLocalChange(long elapsedNanos) {
    faultsVersion++;
    faults.setTime(elapsedNanos, roundCount);
  }

  private long[] encode() {
    LongStream.Builder output =
        LongStream.builder().add(callCount).add(roundCount).add(faultsVersion);
    faults.write(output.add(measuredRoundCount).add(Double.doubleToLongBits(computeScale)));
    output.add(deferredCount).add(outliers.size());
    outliers.forEach(sample -> sample.write(output));
    absences.forEach(
        (rank, absence) -> output.add(rank).add(absence.sinceNanos()).add(absence.missedCount()));
    return output.build().toArray();
  }

  private void decode(long[] encoded) {
    LongBuffer input = LongBuffer.wrap(encoded);
    callCount = input.get();
    roundCount = input.get();
    faultsVersion = input.get();
    measuredRoundCount = input.get();
    computeScale = Double.longBitsToDouble(input.get());
    faults.read(input);
    deferredCount = input.get();
    outliers.clear();
    for (long count = input.get(); count > 0; count--) {
      outliers.add(Sample.read(input));
    }
    absences = new TreeMap<>();
    while (input.hasRemaining()) {
      absences.put((int) input.get(), new Absence(input.get(), input.get()));
    }
  }

  /** Returns the faults as a part of a note, so that a rank that is always late has events too. */
  long[] encodeFaults() {
    LongStream.Builder output = LongStream.builder().add(faultsVersion);
    faults.write(output);
    return output.build().toArray();
  }

  /** Takes the faults of another rank's {@link #encodeFaults}, if they are newer. */
  void adoptFaults(long[] encoded) {
    if (encoded.length > 0 && encoded[0] > faultsVersion) {
      faultsVersion = encoded[0];
      faults.read(LongBuffer.wrap(encoded).position(1));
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
  }

  /** Returns the factor by which the computation of most ranks has changed since the start. */
  double getComputeScale() {
    return computeScale;
  }

  void setComputeScale(double value) {
    computeScale = value;
  }

  /** Adds a link's bad sample. If there are too many, the least severe one is dropped. */
  void addOutlier(Sample sample) {
    outliers.removeIf(old -> old.getPair().equals(sample.getPair()));
    outliers.add(sample);
    if (outliers.size() > MAX_OUTLIERS) {
      outliers.remove(
          Collections.min(outliers, Comparator.comparingDouble(Sample::computeSlowdown)));
    }
  }

  /** Counts a call that could not finish the outliers' retests, and returns the count. */
  long deferOutliers() {
    return ++deferredCount;
  }

  void clearOutliers() {
    outliers.clear();
    deferredCount = 0;
  }

  Map<Integer, Absence> getAbsences() {
    return Collections.unmodifiableMap(absences);
  }

  void setAbsences(Map<Integer, Absence> value) {
    absences = new TreeMap<>(value);
  }
}
