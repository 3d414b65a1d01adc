package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeOptions;
import io.commprobe.Result;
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
import io.commprobe.group.TimeDefinition;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import io.commprobe.monitor.LinkEvent;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.LinkMonitor;
import io.commprobe.monitor.LinkSample;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.report.Results;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ResultCsvTest {
  private static List<String> toCsvLines(Result result) throws IOException {
    StringWriter out = new StringWriter();
    ResultCsv.createTable(result).writeCsv(out);
    return out.toString().lines().toList();
  }

  private static Conditions createConditions(Mode mode) {
    return new Conditions(
        "",
        "",
        "",
        List.of(0, 1),
        List.of("a", "b"),
        Instant.EPOCH,
        mode,
        ProbeOptions.defaults(),
        "");
  }

  @Test
  void sweepHasOneRowPerRequestedSizeAndListsItsRefinements() throws IOException {
    Measurement refinement =
        new Measurement(
            3000,
            new Timing(2, 1.5, 2.5, 1, 2, 9, 90),
            Optional.empty(),
            RoundTrips.none(),
            Set.of(),
            Conditions.of(""),
            0);
    SweepResult sweep =
        SweepResult.of(
            List.of(Measurement.of(1, 1), Measurement.of(4096, 8), Measurement.of(8192, 9)),
            List.of(refinement, Measurement.of(3500, 7), Measurement.of(9000, 10)),
            List.of());

    List<String> lines = toCsvLines(sweep);

    assertThat(lines).hasSize(4);
    assertThat(lines.get(0)).endsWith(",mode,caveats,direction,verified_messages,refinements");
    assertThat(lines.get(1)).startsWith("1,").endsWith(",ping-pong,,round-trip,0,");
    assertThat(lines.get(2))
        .startsWith("4096,")
        .endsWith(",3000:2.00000:1.50000:2.50000 3500:7.00000:7.00000:7.00000");
    assertThat(lines.get(3)).startsWith("8192,").endsWith(",9000:10.0000:10.0000:10.0000");
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void fitFindsTheSameSwitchInCsvAndJson(Mode mode, @TempDir Path directory) {
    IntFunction<Measurement> measure =
        bytes ->
            Measurement.of(bytes, (bytes < 3000 ? 1 : 5) + bytes / 1000.0, createConditions(mode));
    SweepResult sweep =
        SweepResult.of(
            IntStream.rangeClosed(0, 16).map(power -> 1 << power).mapToObj(measure).toList(),
            IntStream.of(2500, 2950, 3010).mapToObj(measure).toList(),
            List.of());
    Path json = directory.resolve("sweep.json");
    Path csv = directory.resolve("sweep.csv");
    Results.save(sweep, json);
    CommandResult.of("report", json, "--output", csv);

    assertThat(CommandResult.of("fit", csv, "--format", "csv").out())
        .contains("segment,1,2950,", "segment,3010,65536,")
        .isEqualTo(CommandResult.of("fit", json, "--format", "csv").out());
  }

  @Test
  void bidirectionalRowSaysThatItSumsBothDirections() throws IOException {
    assertThat(toCsvLines(Measurement.of(8, 2, createConditions(Mode.BIDIRECTIONAL))).get(1))
        .contains(",bidirectional,,sum-of-both,");
  }

  @ParameterizedTest
  @CsvSource({"PING_PONG, round-trip", "BIDIRECTIONAL, sum-of-both"})
  void linkWithOneValueLeavesTheDirectionalColumnsEmpty(Mode mode, String direction)
      throws IOException {
    LinkMatrix matrix = LinkMatrix.builder(2).add(Link.of(0, 1, 2, 100)).build();
    LinkReport report =
        new LinkReport(
            "all pairs",
            1000,
            List.of(),
            List.of(),
            new LinkReport.Counts(1, 0, 0, 0),
            List.of(),
            Optional.of(matrix),
            Set.of(),
            createConditions(mode),
            LinkCriteria.DEFAULT,
            true,
            "",
            Topology.NONE,
            List.of(),
            Map.of());

    assertThat(toCsvLines(report).get(1))
        .startsWith("0,1,a,b,2.00000,10.0000,ok,1000,,,," + direction);
  }

  @Test
  void linksOfAPingPongTestShowTheirDirectionsAndFailures() throws IOException {
    LinkMatrix matrix =
        LinkMatrix.builder(3)
            .add(new Link(0, 1, 2, 100, 200, 0, 0, Verdict.OK, Set.of(Link.Flag.DIRECTIONAL)))
            .add(Link.failed(0, 2).withFlag(Link.Flag.TIMED_OUT, true))
            .add(Link.failed(1, 2).withFlag(Link.Flag.CORRUPTED, true))
            .build();

    List<String> lines = toCsvLines(LinkReport.diagnose(matrix, List.of("a", "b", "c"), 1000));

    assertThat(lines.get(1))
        .contains(",2.00000,5.00000,")
        .contains(",10.0000,5.00000,,b-to-a,directional");
    assertThat(lines.get(2)).contains(",failed: timed out,,timed-out");
    assertThat(lines.get(3)).contains(",failed: corrupted its data,,corrupted");
  }

  @Test
  void monitorSnapshotHasOneRowPerLinkWithTheFaultsThatCoverIt() throws IOException {
    Speed healthy = new Speed(2, 1e9);
    Speed absent = new Speed(0, 0);
    LinkEvent fault =
        new LinkEvent(
            LinkEvent.Change.DEGRADED,
            0,
            2,
            "a",
            "=c",
            absent,
            healthy,
            Finding.Scope.HOST,
            List.of(),
            List.of("=c"),
            Set.of(),
            0,
            false,
            Duration.ZERO);
    MonitorSnapshot snapshot =
        new MonitorSnapshot(
            1024,
            List.of(fault),
            List.of(),
            List.of(
                new LinkSample(0, 1, "a", "b", healthy, absent, 6, Duration.ofSeconds(2), true),
                new LinkSample(1, 2, "b", "=c", absent, healthy, 7, Duration.ZERO, false)),
            new MonitorSnapshot.Coverage(3, 3, 2, 3, 0, Duration.ZERO),
            List.of(),
            new LinkMonitor.Statistics(8, 0, Duration.ZERO),
            Duration.ofSeconds(9),
            List.of(fault),
            Optional.empty(),
            Optional.empty(),
            Set.of(),
            createConditions(Mode.PING_PONG));

    assertThat(toCsvLines(snapshot))
        .containsExactly(
            "rank_a,rank_b,host_a,host_b,one_way_us,mb_per_s,baseline_us,baseline_mb_per_s,bytes,round,direction,note,fault,age_s",
            "0,1,a,b,2.00000,1000.00,,,1024,6,slower-of-both,retest pending,,2.00000",
            "1,2,b,'=c,,,2.00000,1000.00,1024,7,,no answer,host,0");
  }

  @Test
  void collectiveHasOneRowPerSize() throws IOException {
    GroupTiming time =
        new GroupTiming(new Timing(4, 3, 5, 2, 4.5, 100, 100), 9, 3, Set.of(Caveat.SHARED_CORE));
    GroupMeasurement.Overlap overlap = new GroupMeasurement.Overlap(Timing.of(6), 0.25);
    GroupResult result =
        GroupResult.ofCollective(
            Collective.ALLREDUCE,
            List.of(
                new GroupMeasurement(8, time, Optional.of(overlap)), GroupMeasurement.of(16, 5)));

    assertThat(toCsvLines(result))
        .containsExactly(
            "bytes,median_us,low_us,high_us,min_us,mean_us,p99_us,samples,repetitions,slowest_rank,caveats,non_blocking_us,overlap_percent,operation,buffer,working_set_bytes",
            "8,4.00000,3.00000,5.00000,2.00000,4.50000,9.00000,100,100,3,shared-core,6.00000,25.0000,allreduce,direct,0",
            "16,5.00000,5.00000,5.00000,5.00000,5.00000,,1,1,0,,,,allreduce,direct,0");
  }

  @Test
  void importedCollectiveHasOnlyTheValuesOfItsLog() throws IOException {
    GroupResult imported =
        new GroupResult(
            Optional.of(Collective.ALLREDUCE),
            0,
            BufferKind.DIRECT,
            0,
            List.of(GroupMeasurement.of(16, 5)),
            List.of(),
            Conditions.of("OSU"),
            Optional.of(TimeDefinition.OSU));

    assertThat(toCsvLines(imported)).last().isEqualTo("16,5.00000,,,,,,,,,,,,allreduce,,");
  }

  @Test
  void operationNamesStayTextAndTheFastestIsMarked() throws IOException {
    List<String> lines =
        toCsvLines(
            OperationsResult.of(
                List.of(OperationMeasurement.of("=a,b", 3), OperationMeasurement.of("c", 2)),
                true));

    assertThat(lines.get(1)).startsWith("\"'=a,b\",3.00000,").endsWith(",");
    assertThat(lines.get(2)).startsWith("c,2.00000,").endsWith(",fastest");
  }
}
