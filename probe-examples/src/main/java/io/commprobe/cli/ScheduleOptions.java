package io.commprobe.cli;

import io.commprobe.internal.util.Checks;
import io.commprobe.links.Schedule;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a schedule. */
final class ScheduleOptions {
  @Option(
      names = "--all-pairs",
      description = "Every pair of ranks. Default: every pair of hosts, then pairs inside hosts.")
  boolean allPairs;

  @Option(names = "--bisection", description = "Only the lower half against the upper half.")
  boolean bisection;

  @Option(
      names = "--group-by-host",
      description = "Every pair of ranks on different hosts, one pair of hosts after another.")
  boolean byHost;

  @Option(names = "--shuffle", paramLabel = "SEED", description = "Shuffle rounds and ranks.")
  @Nullable Long seed;

  @Option(names = "--serial", description = "One pair at a time.")
  boolean serial;

  @Option(
      names = "--rounds",
      paramLabel = "K",
      description = "Only K rounds that reach every rank; alone, they are rounds of all pairs.")
  @Nullable Integer roundCount;

  /** Rejects options that contradict each other. */
  void validate() {
    if (allPairs && bisection) {
      throw Checks.createBadInput("the schedule", "--all-pairs or --bisection", "both");
    }
  }

  /** Returns the schedule that the options name, or else {@code defaultSchedule}, as modified. */
  Schedule createSchedule(List<String> hosts, Function<List<String>, Schedule> defaultSchedule) {
    Schedule schedule;
    if (byHost) {
      schedule = bisection ? Schedule.bisectionByHost(hosts) : Schedule.byHost(hosts);
    } else if (bisection) {
      schedule = Schedule.bisection(hosts.size());
    } else if (allPairs || roundCount != null) {
      // A few host-aware rounds could not reach every rank.
      schedule = Schedule.allPairs(hosts.size());
    } else {
      schedule = defaultSchedule.apply(hosts);
    }
    schedule = seed == null ? schedule : schedule.shuffled(seed);
    schedule = roundCount == null ? schedule : schedule.screen(roundCount);
    return serial ? schedule.serial() : schedule;
  }
}
