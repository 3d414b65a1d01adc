package io.commprobe.cli;

import io.commprobe.internal.util.Checks;
import io.commprobe.links.Schedule;
import java.io.IOException;
import java.io.Writer;
import java.util.AbstractList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints a schedule as it is computed, so that memory does not grow with the pairs. */
@Command(name = "schedule", description = "Print the pairs of each round of a link test.")
final class ScheduleCommand implements Runnable {
  private static final int MAX_RANKS = 10_000_000;

  private record Pair(long round, int rankA, int rankB) {}

  @Option(names = "--ranks", paramLabel = "N", required = true, description = "The job's size.")
  int ranks;

  @Option(
      names = "--ranks-per-host",
      paramLabel = "K",
      description = "Ranks fill hosts in order, K each. Default: 1.")
  int ranksPerHost = 1;

  @Mixin ScheduleOptions options;
  @Mixin Output output;

  @Override
  public void run() {
    Checks.requireBetween("--ranks", 2, MAX_RANKS, ranks);
    Checks.requireBetween("--ranks-per-host", 1, MAX_RANKS, ranksPerHost);
    options.validate();
    output.requireTextOrCsv();
    output.checkWritable();
    // With one rank per host, all pairs are the host-aware rounds, and need no table of hosts.
    Schedule schedule =
        options.createSchedule(
            listHosts(),
            hosts -> ranksPerHost == 1 ? Schedule.allPairs(ranks) : Schedule.hostAware(hosts));
    Rows<Pair> rows =
        new Rows<>(
                () ->
                    LongStream.range(0, schedule.rounds())
                        .boxed()
                        .flatMap(round -> streamPairs(schedule, round)))
            .add("round", Pair::round)
            .add("rank_a", Pair::rankA)
            .add("rank_b", Pair::rankB);
    output.writeTextOrCsv(out -> writeText(schedule, out), rows::writeCsv, formatSummary(schedule));
  }

  private List<String> listHosts() {
    return new AbstractList<>() {
      @Override
      public String get(int rank) {
        return "node" + rank / ranksPerHost;
      }

      @Override
      public int size() {
        return ranks;
      }
    };
  }

  private static Stream<Pair> streamPairs(Schedule schedule, long round) {
    return IntStream.range(0, schedule.ranks())
        .filter(rank -> schedule.partner(round, rank) > rank)
        .mapToObj(rank -> new Pair(round, rank, schedule.partner(round, rank)));
  }

  private static String formatSummary(Schedule schedule) {
    return schedule.description()
        + (": " + schedule.pairs() + " pairs in " + schedule.rounds() + " rounds\n");
  }

  private static void writeText(Schedule schedule, Writer out) throws IOException {
    out.write(formatSummary(schedule));
    for (long round = 0; round < schedule.rounds(); round++) {
      StringBuilder line = new StringBuilder("round " + round + ":");
      streamPairs(schedule, round)
          .forEach(pair -> line.append(' ').append(pair.rankA).append('-').append(pair.rankB));
      out.append(line).append('\n');
    }
  }
}
