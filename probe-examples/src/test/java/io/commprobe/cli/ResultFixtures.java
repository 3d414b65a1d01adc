package io.commprobe.cli;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.SweepResult;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.RoundSummary;
import io.commprobe.links.Tier;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Results with known values. */
final class ResultFixtures {
  private ResultFixtures() {}

  static Conditions conditions(Mode mode, String... hosts) {
    return new Conditions(
        "Some MPI 1.0",
        "foreign",
        "Some JVM 25",
        IntStream.range(0, hosts.length).boxed().toList(),
        List.of(hosts),
        Instant.parse("2026-05-06T07:08:09Z"),
        mode,
        ProbeOptions.defaults(),
        "");
  }

  /** A link of 1000 MB/s with this latency. */
  static SweepResult sweep(double latencyMicros, int... sizes) {
    Conditions conditions = conditions(Mode.PING_PONG, "a", "b");
    return SweepResult.of(
        IntStream.of(sizes)
            .mapToObj(bytes -> Measurement.of(bytes, latencyMicros + bytes / 1000.0, conditions))
            .toList());
  }

  /** Three ranks: link 0-1 is fine, 0-2 is slow one way and 1-2 failed. */
  static LinkReport links(int roundCount, String... hosts) {
    LinkMatrix matrix =
        LinkMatrix.builder(3)
            .add(Link.of(0, 1, 2, 100))
            .add(new Link(0, 2, 2.5f, 100, 400, 0, 0, Verdict.SLOW, Set.of(Link.Flag.DIRECTIONAL)))
            .add(Link.failed(1, 2))
            .build();
    return new LinkReport(
        "all pairs",
        100_000,
        List.of(
            new Finding(
                Finding.Scope.HOST,
                List.of(),
                List.of(hosts[2]),
                Verdict.SLOW,
                2,
                hosts[2] + ": bad",
                Set.of(),
                Direction.BOTH,
                List.of(),
                2)),
        List.of(new Tier("network", 1, 2, 2, 1e9)),
        new LinkReport.Counts(1, 0, 1, 1),
        IntStream.range(0, roundCount)
            .mapToObj(round -> new RoundSummary(round, 1, 2, round == 70 ? 25e7 : 1e9, 1e9))
            .toList(),
        Optional.of(matrix),
        Set.of(Caveat.SHARED_CORE),
        conditions(Mode.STREAM, hosts),
        LinkCriteria.DEFAULT,
        true,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }
}
