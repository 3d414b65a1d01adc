package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * What changed between one or more baselines and a new result. Times are matched by message size,
 * by host names or by operation name. A time has regressed if it exceeds every baseline by more
 * than the threshold, the change exceeds the variation between launches, and adjacent sizes agree.
 */
public final class Comparison {
  /** The default threshold: 10%. */
  public static final double DEFAULT_THRESHOLD = 0.1;

  /** The conclusion for one value, or for the whole comparison. */
  public enum Outcome {
    /** It is within the threshold of the baselines, or within the scatter of similar links. */
    UNCHANGED,
    /** It is faster, or a fault has disappeared. */
    IMPROVED,
    /** It differs, but within the noise or at too few adjacent sizes. */
    INCONCLUSIVE,
    /** It is slower, or a fault is new. */
    REGRESSED
  }

  /**
   * One value in the baselines and the new result.
   *
   * @param subject the message size in bytes, the pair of hosts, the tier or the operation
   * @param figure the metric, such as "latency"; for a fault, its description
   * @param beforeMicros the median time of the baselines; empty for a fault
   * @param afterMicros the new time; empty for a fault
   * @param noise the relative change that healthy launches can show
   * @param outcome the conclusion
   */
  public record Change(
      String subject,
      String figure,
      OptionalDouble beforeMicros,
      OptionalDouble afterMicros,
      double noise,
      Outcome outcome) {
    /** Returns the change in time: 0.25 is 25% longer. Empty for a fault. */
    public OptionalDouble relativeChange() {
      return beforeMicros.isPresent() && afterMicros.isPresent()
          ? OptionalDouble.of(afterMicros.getAsDouble() / beforeMicros.getAsDouble() - 1)
          : OptionalDouble.empty();
    }
  }

  private static final int MAX_STORED_DIFFERENCES = 100_000;

  private final Matching matching;
  private final ChangeClassifier classifier;
  private final Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
  private final List<Change> storedDifferences = new ArrayList<>();
  private final List<String> notes;
  private boolean possiblySlower;
  private boolean hasUnconfirmedChange;
  private boolean hasChangeWithinNoise;

  private Comparison(List<Result> baselines, Result current, Matching.Threshold threshold) {
    matching = createMatching(baselines, current);
    classifier = new ChangeClassifier(new NoiseModel(matching), threshold);
    long omittedCount = matching.scanSeries(threshold, this::recordSeries);
    counts.merge(Outcome.UNCHANGED, omittedCount, Long::sum);
    matching.getFaults().forEach(this::recordChange);
    notes = Compatibility.describeDifferences(baselines, current);
    notes.addAll(matching.getNotes());
    if (getOutcome() == Outcome.INCONCLUSIVE) {
      notes.addAll(0, createAdvice(baselines.size()));
    }
  }

  /** Compares a result with one baseline, with the default threshold. */
  public static Comparison of(Result before, Result after) {
    return of(before, after, DEFAULT_THRESHOLD);
  }

  /** Compares a result with one baseline; see {@link #of(List, Result, double)}. */
  public static Comparison of(Result before, Result after, double threshold) {
    return of(Collections.singletonList(before), after, threshold);
  }

  /** Compares a result with several baselines, with the default threshold. */
  public static Comparison of(List<? extends Result> baselines, Result after) {
    return of(baselines, after, DEFAULT_THRESHOLD);
  }

  /**
   * Compares a result with several baselines, whose differences measure the noise.
   *
   * @param baselines healthy results, each from a launch of its own
   * @param threshold the relative change that is too small to matter: 0.1 is 10%
   * @throws io.commprobe.ProbeException of kind {@code BAD_INPUT} if a baseline differs from {@code
   *     after} in kind or mode, or has no size, host pair or operation in common with it
   */
  public static Comparison of(List<? extends Result> baselines, Result after, double threshold) {
    Checks.requireNonNegative("threshold", threshold);
    Checks.requireNonNull("after", after);
    if (Checks.requireNonNull("baselines", baselines).isEmpty()) {
      throw Checks.createBadInput("the number of baselines", "at least 1", 0);
    }
    for (Result baseline : baselines) {
      Compatibility.requireComparable(Checks.requireNonNull("baseline", baseline), after);
    }
    return new Comparison(List.copyOf(baselines), after, new Matching.Threshold(threshold));
  }

  private static Matching createMatching(List<Result> baselines, Result current) {
    if (!(current instanceof LinkReport report)) {
      return new TimingMatching(baselines, current);
    }
    List<LinkReport> reports = baselines.stream().map(LinkReport.class::cast).toList();
    return report.matrix().isPresent() && reports.stream().allMatch(r -> r.matrix().isPresent())
        ? new HostMatching(reports, report)
        : new TierMatching(reports, report);
  }

  private void recordSeries(Matching.Series series) {
    List<Change> changes = classifier.classifySeries(series, false);
    counts.merge(Outcome.UNCHANGED, (long) series.values().size() - changes.size(), Long::sum);
    changes.forEach(this::recordChange);
  }

  private void recordChange(Change change) {
    counts.merge(change.outcome(), 1L, Long::sum);
    if (storedDifferences.size() < MAX_STORED_DIFFERENCES) {
      storedDifferences.add(change);
    }
    if (change.outcome() == Outcome.INCONCLUSIVE) {
      double ratio = 1 + change.relativeChange().orElse(0);
      boolean withinNoise = Math.max(ratio, 1 / ratio) <= 1 + change.noise();
      possiblySlower |= ratio > 1;
      hasChangeWithinNoise |= withinNoise;
      hasUnconfirmedChange |= !withinNoise;
    }
  }

  private List<String> createAdvice(int baselineCount) {
    List<String> advice = new ArrayList<>();
    if (hasChangeWithinNoise) {
      advice.add(
          ("inconclusive: with " + Formats.formatCount(baselineCount, "baseline"))
              + ", the changes are within what healthy launches can differ by. To settle it,"
              + (" compare with "
                  + Math.max(5, 2 * baselineCount)
                  + " or more baseline launches."));
    }
    if (hasUnconfirmedChange) {
      advice.add(
          "inconclusive: a change exceeds the noise, but adjacent sizes do not agree. To settle it, measure again with three or more sizes close to that size.");
    }
    return advice;
  }

  /** Returns whether any value regressed. An inconclusive comparison returns false. */
  public boolean regressed() {
    return countChanges(Outcome.REGRESSED) > 0;
  }

  /** Returns the overall conclusion. If it is inconclusive, the notes say what would settle it. */
  public Outcome getOutcome() {
    if (regressed()) {
      return Outcome.REGRESSED;
    }
    if (countChanges(Outcome.IMPROVED) > 0 && !possiblySlower) {
      return Outcome.IMPROVED;
    }
    return countChanges(Outcome.INCONCLUSIVE) > 0 ? Outcome.INCONCLUSIVE : Outcome.UNCHANGED;
  }

  /** Returns how many of the {@link #changes} have this outcome. */
  public long countChanges(Outcome outcome) {
    return counts.getOrDefault(outcome, 0L);
  }

  /** Returns faults and then times. They are computed lazily, as there can be millions. */
  public Stream<Change> changes() {
    return Stream.concat(
        matching.getFaults().stream(),
        matching
            .streamSeries()
            .flatMap(series -> classifier.classifySeries(series, true).stream()));
  }

  /**
   * Returns the {@link #changes} whose outcome is not {@code UNCHANGED}, in no particular order.
   * Unless there are very many, it does not compute them again.
   */
  public Stream<Change> streamDifferences() {
    return storedDifferences.size() < MAX_STORED_DIFFERENCES
        ? storedDifferences.stream()
        : changes().filter(change -> change.outcome() != Outcome.UNCHANGED);
  }

  /** Returns what qualifies the comparison: differing conditions, caveats and unmatched values. */
  public List<String> notes() {
    return List.copyOf(notes);
  }
}
