package io.commprobe.report;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.BufferKind;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.GroupTiming;
import io.commprobe.group.OperationMeasurement;
import io.commprobe.group.OperationsResult;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.RoundSummary;
import io.commprobe.links.Tier;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Results for tests. The first three are what the version 1 files hold, so they never change. */
final class ResultFixtures {
  private ResultFixtures() {}

  static Measurement createMeasurement() {
    return new Measurement(
        1,
        new Timing(0.25, 0.24, 0.27, 0.2, 0.3, 20, 4000),
        Optional.empty(),
        RoundTrips.of(new long[] {0, 600, 5_000_000_000L}, new long[] {510, 1090, 5_000_000_700L}),
        Set.of(Caveat.SHARED_CORE, Caveat.GARBAGE_COLLECTION, Caveat.PRECISION_MISSED),
        createConditions(Mode.PING_PONG, List.of("a", "b")),
        0);
  }

  static SweepResult createSweep() {
    return SweepResult.of(
        List.of(
            createStreamMeasurement(0, 0.5, "b"),
            createStreamMeasurement(4096, 1 / 3.0 + 2, "b"),
            createStreamMeasurement(65_536, 12.5, "b")),
        List.of(createStreamMeasurement(3000, 1.75, "other")),
        List.of(1 << 30));
  }

  static LinkReport createLinkReport() {
    LinkMatrix matrix =
        LinkMatrix.builder(4)
            .add(
                new Link(
                    0,
                    1,
                    0.3f,
                    90.1f,
                    91.2f,
                    0.01f,
                    0.02f,
                    Verdict.OK,
                    Set.of(Link.Flag.DIRECTIONAL)))
            .add(Link.of(0, 3, 1.5, 110).with(Verdict.CONTENDED))
            .add(Link.of(1, 2, 1.6, 440).with(Verdict.SLOW))
            .add(Link.failed(1, 3))
            .build();
    return new LinkReport(
        "all pairs",
        1 << 20,
        createFindings(),
        List.of(
            new Tier("shared memory", 0, 1, 0.3, 1.15e10), new Tier("network", 1, 2, 1.5, 9.5e9)),
        new LinkReport.Counts(1, 2, 3, 4),
        List.of(
            new RoundSummary(0, 2, 1.6, 2.4e9, 1.2e10), new RoundSummary(1, 1, Double.NaN, 0, 0)),
        Optional.of(matrix),
        Set.of(Caveat.SHARED_CORE),
        createConditions(Mode.BIDIRECTIONAL, List.of("a", "a", "b", "nœud \"3\"")),
        new LinkCriteria(0, 0, 0.15),
        true,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }

  static GroupResult createGroupResult() {
    GroupTiming time =
        new GroupTiming(new Timing(4, 3, 5, 2, 4.5, 8, 80), 9, 1, Set.of(Caveat.SHARED_CORE));
    GroupMeasurement.Overlap overlap = new GroupMeasurement.Overlap(Timing.of(6), 0.25);
    return new GroupResult(
        Optional.of(Collective.ALLREDUCE),
        0,
        BufferKind.JAVA_ARRAY,
        1L << 33,
        List.of(new GroupMeasurement(8, time, Optional.of(overlap)), GroupMeasurement.of(64, 5)),
        List.of(1 << 30),
        createConditions(Mode.PING_PONG, List.of("a", "b")),
        Optional.empty());
  }

  static OperationsResult createOperationsResult() {
    return new OperationsResult(
        List.of(OperationMeasurement.of("matrix", 3), OperationMeasurement.of("<b>", 2)),
        true,
        createConditions(Mode.PING_PONG, List.of("a", "b")));
  }

  private static Measurement createStreamMeasurement(int bytes, double micros, String peer) {
    return new Measurement(
        bytes,
        Timing.of(micros),
        Optional.of(Timing.of(2 * micros)),
        RoundTrips.none(),
        Set.of(),
        createConditions(Mode.STREAM, List.of("a", peer)),
        0);
  }

  static Conditions createConditions(Mode mode, List<String> hosts) {
    return new Conditions(
        "Some MPI 1.0",
        "foreign",
        "Some JVM 25",
        IntStream.range(0, hosts.size()).boxed().toList(),
        hosts,
        Instant.parse("2026-05-06T07:08:09.123456789Z"),
        mode,
        ProbeOptions.builder()
            .timeout(Duration.ofSeconds(90))
            .budget(Duration.ofMillis(2500))
            .precision(0.03)
            .volumeBytes(40_000_000)
            .separateBuffers(false)
            .build(),
        "");
  }

  /** Returns a test of all pairs of ranks on these hosts, with no findings or tiers. */
  static LinkReport createAllPairsReport(
      List<String> hosts, BiFunction<Integer, Integer, Link> link) {
    LinkMatrix.Builder matrix = LinkMatrix.builder(hosts.size());
    for (int b = 1; b < hosts.size(); b++) {
      for (int a = 0; a < b; a++) {
        matrix.add(link.apply(a, b));
      }
    }
    return createReport(hosts, matrix.build());
  }

  static LinkReport createReport(List<String> hosts, LinkMatrix matrix) {
    return new LinkReport(
        "all pairs",
        1_000_000,
        List.of(),
        List.of(),
        new LinkReport.Counts(matrix.countLinks(), 0, 0, 0),
        List.of(),
        Optional.of(matrix),
        Set.of(),
        createConditions(Mode.PING_PONG, hosts),
        LinkCriteria.DEFAULT,
        true,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }

  static LinkReport removeMatrix(LinkReport r, List<Finding> findings) {
    return new LinkReport(
        r.schedule(),
        r.bytes(),
        findings,
        r.tiers(),
        r.counts(),
        r.rounds(),
        Optional.empty(),
        r.caveats(),
        r.conditions(),
        LinkCriteria.DEFAULT,
        true,
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }

  static List<String> createHostNames(int ranks, int ranksPerHost) {
    return IntStream.range(0, ranks).mapToObj(rank -> "node" + rank / ranksPerHost).toList();
  }

  private static List<Finding> createFindings() {
    return List.of(
        new Finding(
            Scope.HOST,
            List.of(),
            List.of("b"),
            Verdict.SLOW,
            4,
            "a host",
            Set.of(),
            Direction.BOTH,
            List.of(),
            0),
        new Finding(
            Scope.HOST_PAIR,
            List.of(),
            List.of("a", "b"),
            Verdict.SLOW,
            3,
            "two hosts",
            Set.of(),
            Direction.BOTH,
            List.of(),
            0),
        new Finding(
            Scope.RANK,
            List.of(1),
            List.of("a"),
            Verdict.SLOW,
            2,
            "a rank",
            Set.of(),
            Direction.BOTH,
            List.of(),
            0),
        new Finding(
            Scope.LINK,
            List.of(1, 3),
            List.of("a", "nœud \"3\""),
            Verdict.FAILED,
            1,
            "a link",
            Set.of(),
            Direction.BOTH,
            List.of(),
            Double.POSITIVE_INFINITY));
  }
}
