package io.commprobe.report;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Result;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What changed between one or more baselines and a new result. Times are matched by message size,
 * by host names or by operation name. A time has regressed if it exceeds every baseline by more
 * than the threshold, and the change exceeds the variation between launches. A saved comparison
 * holds its results and its threshold, and loading compares them again.
 */
public final class Comparison implements Result {
  /** The default threshold: 10%. */
  public static final double DEFAULT_THRESHOLD = 0.1;

  /** The conclusion for one value, or for the whole comparison. */
  public enum Outcome {
    /** It is within the threshold of the baselines. */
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
    static Change ofFault(String subject, String description, boolean isNew) {
      Outcome outcome = isNew ? Outcome.REGRESSED : Outcome.IMPROVED;
      return new Change(
          subject, description, OptionalDouble.empty(), OptionalDouble.empty(), 0, outcome);
    }

    /** Returns the change in time: 0.25 is 25% longer. Empty for a fault. */
    public OptionalDouble relativeChange() {
      return beforeMicros.isPresent() && afterMicros.isPresent()
          ? OptionalDouble.of(afterMicros.getAsDouble() / beforeMicros.getAsDouble() - 1)
          : OptionalDouble.empty();
    }
  }

  private static final int MAX_STORED_DIFFERENCES = 100_000;

  private final List<Result> baselines;
  private final Result current;
  private final Matching matching;
  private final ChangeClassifier classifier;
  private final List<Change> findings;
  private final Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
  private final List<Change> storedDifferences = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private boolean possiblySlower;
  private boolean hasUnconfirmedChange;
  private boolean hasChangeWithinNoise;
  private boolean mixesStatistics;

  private Comparison(List<Result> baselines, Result current, double threshold) {
    this.baselines = baselines;
    this.current = current;
    if (current instanceof LinkReport report) {
      List<LinkReport> reports = baselines.stream().map(LinkReport.class::cast).toList();
      findings = FindingMatching.findChanges(reports, report);
      matching =
          report.matrix().isPresent() && reports.stream().allMatch(r -> r.matrix().isPresent())
              ? new HostMatching(reports, report)
              : new TierMatching(reports, report);
    } else {
      findings = List.of();
      matching = new TimingMatching(baselines, current);
    }
    classifier = new ChangeClassifier(new NoiseModel(matching), threshold);
    findings.forEach(this::recordChange);
    matching.streamSeries(1 + threshold).forEachOrdered(this::recordSeries);
    addAdvice();
    notes.addAll(Compatibility.describeDifferences(baselines, current));
    notes.addAll(matching.createNotes());
    boolean hasFailures = current instanceof LinkReport report && report.counts().failed() > 0;
    if (!hasFailures && counts.values().stream().allMatch(count -> count == 0)) {
      throw Checks.createBadInput("the number of values measured in both results", "at least 1", 0);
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
    return new Comparison(List.copyOf(baselines), after, threshold);
  }

  private void recordSeries(Matching.Series series) {
    List<Change> changes = classifier.classifySeries(series, false);
    long unchangedCount = (long) series.values().size() + series.faults().size() - changes.size();
    counts.merge(Outcome.UNCHANGED, series.omittedCount() + unchangedCount, Long::sum);
    changes.forEach(this::recordChange);
    mixesStatistics |= series.values().stream().anyMatch(Matching.Value::mixesStatistics);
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

  private void addAdvice() {
    if (getOutcome() == Outcome.INCONCLUSIVE && hasChangeWithinNoise) {
      notes.add(
          ("inconclusive: with " + Formats.formatCount(baselines.size(), "baseline"))
              + ", the changes are within what healthy launches can differ by. Compare with "
              + (Math.max(NoiseModel.SUFFICIENT_BASELINES, 2 * baselines.size())
                  + " or more baseline launches."));
    }
    if (getOutcome() == Outcome.INCONCLUSIVE && hasUnconfirmedChange) {
      notes.add(
          "inconclusive: a change exceeds the noise, but adjacent sizes do not agree. Measure again with three or more sizes close to that size.");
    }
    if (mixesStatistics) {
      notes.add(
          (current instanceof LinkReport
                  ? "some transfer times are minima, because a rank waited for a CPU"
                  : "one side has the means of another tool")
              + (", so " + Formats.formatPercent(NoiseModel.STATISTIC_RATIO - 1))
              + " more was allowed for their difference from medians");
    }
  }

  /** Returns the results that the new one was compared with. */
  public List<Result> baselines() {
    return baselines;
  }

  /** Returns the new result. */
  public Result current() {
    return current;
  }

  /** Returns the relative change that is too small to matter. */
  public double threshold() {
    return classifier.threshold();
  }

  /** Returns the conditions of the new result. */
  @Override
  public Conditions conditions() {
    return current.conditions();
  }

  /** Returns the caveats of the new result; the {@link #notes} have those of the baselines too. */
  @Override
  public Set<Caveat> caveats() {
    return current.caveats();
  }

  /** Returns whether any value regressed. An inconclusive comparison returns false. */
  public boolean regressed() {
    return countChanges(Outcome.REGRESSED) > 0;
  }

  /** Returns the overall conclusion. If it is inconclusive, the notes say what to measure next. */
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

  /** Returns the faults and times. They are computed lazily, as there can be millions. */
  public Stream<Change> changes() {
    return Stream.concat(
        findings.stream(),
        matching
            .streamSeries(1)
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

  @Override
  public boolean equals(Object other) {
    return other instanceof Comparison that
        && baselines.equals(that.baselines)
        && current.equals(that.current)
        && threshold() == that.threshold();
  }

  @Override
  public int hashCode() {
    return Objects.hash(baselines, current);
  }
}
