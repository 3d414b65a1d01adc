package io.commprobe.report;

import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Tier;
import io.commprobe.report.Matching.Medium;
import io.commprobe.report.Matching.Series;
import io.commprobe.report.Matching.Statistic;
import io.commprobe.report.Matching.Time;
import io.commprobe.report.Matching.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Matches link tests that lack a matrix, by the levels of their tiers. */
final class TierMatching implements Matching {
  // A tier has no interval, so it gets a typical link's. Latency depends on the CPU's speed.
  private static final double LATENCY_ERROR = 0.1;
  private static final double TRANSFER_ERROR = 0.02;

  private final List<Value> values = new ArrayList<>();
  private final LinkReport current;

  TierMatching(List<LinkReport> baselines, LinkReport current) {
    this.current = current;
    for (Tier tier : current.tiers()) {
      addValue(tier, "latency", Tier::latencyMicros, LATENCY_ERROR, baselines);
      addValue(
          tier,
          "transfer time",
          other -> Link.toBytesPerSecond(current.bytes(), other.bandwidthBytesPerSecond()),
          TRANSFER_ERROR,
          baselines.stream().filter(baseline -> baseline.bytes() == current.bytes()).toList());
    }
  }

  private void addValue(
      Tier tier,
      String metric,
      ToDoubleFunction<Tier> toMicros,
      double error,
      List<LinkReport> baselines) {
    // A level can have several tiers, such as inside a socket and between sockets.
    int index = streamTiers(current, tier.level()).toList().indexOf(tier);
    List<Time> times =
        baselines.stream()
            .flatMap(baseline -> streamTiers(baseline, tier.level()).skip(index).limit(1))
            .map(other -> new Time(toMicros.applyAsDouble(other), error, Statistic.MEDIAN))
            .filter(time -> time.micros() > 0)
            .toList();
    Time time = new Time(toMicros.applyAsDouble(tier), error, Statistic.MEDIAN);
    if (time.micros() > 0 && !times.isEmpty()) {
      values.add(new Value(tier::name, metric, times, time, Medium.of(current, tier.level() == 0)));
    }
  }

  private static Stream<Tier> streamTiers(LinkReport report, int level) {
    return report.tiers().stream().filter(tier -> tier.level() == level);
  }

  @Override
  public Stream<Series> streamSeries(double minRatio) {
    return Stream.of(new Series(values, List.of(), List.of(), 0));
  }

  @Override
  public List<String> createNotes() {
    return List.of("a result has no matrix, so only tiers and findings were compared");
  }
}
