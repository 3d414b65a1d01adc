package io.commprobe.report;

import static io.commprobe.report.ResultsTest.getFixturePath;
import static io.commprobe.report.ResultsTest.readJson;
import static io.commprobe.report.ResultsTest.toJson;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.ProbeException;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import io.commprobe.links.Tier;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SavedLinkReportTest {
  @Test
  void everyLinkFlagAndFindingDetailLoadsEqual() throws IOException {
    Link.Flag[] flags = Link.Flag.values();
    LinkReport flagged =
        ResultFixtures.createAllPairsReport(
            ResultFixtures.createHostNames(8, 1),
            (a, b) ->
                Link.of(a, b, 1, 2)
                    .withFlag(flags[a % flags.length], true)
                    .withFlag(flags[b % flags.length], true));
    Link link =
        new Link(0, 1, 0.1f, 2.2f, 7.7f, 0.01f, 0.02f, Verdict.SLOW, Set.of(Link.Flag.DIRECTIONAL));
    Finding.BadLink badLink =
        new Finding.BadLink(link, Set.of(Symptom.BANDWIDTH), Direction.INBOUND, 0.1f, 2.1f);
    Finding finding =
        new Finding(
            Finding.Scope.UPLINK,
            List.of(),
            List.of("node0"),
            Verdict.SLOW,
            1,
            "a rack",
            Set.of(Symptom.values()),
            Direction.OUTBOUND,
            List.of(badLink),
            2);
    LinkReport report =
        new LinkReport(
            "by host",
            8,
            List.of(finding),
            List.of(),
            flagged.counts(),
            List.of(),
            flagged.matrix(),
            Set.of(),
            flagged.conditions(),
            new LinkCriteria(1e9, 2, 0.3),
            false,
            "",
            Topology.of(Map.of("matrix", List.of("top", "leaf"), "roundTrips", List.of())),
            List.of("node3"),
            Map.of("matrix", "m", "node0", "n0"));

    assertThat(readJson(toJson(report))).isEqualTo(report);
  }

  @ParameterizedTest
  @CsvSource({
    "1, DIRECTIONAL",
    "2, SHARED_ADAPTER",
    "4, INTERMITTENT",
    "8, TIMED_OUT",
    "g, CORRUPTED"
  })
  void linkFlagsKeepTheirDocumentedBits(String digit, Link.Flag flag) throws Exception {
    String json =
        Files.readString(getFixturePath("v2/launch-links.json"))
            .replace("\"flags\": \"1", "\"flags\": \"" + digit);
    LinkMatrix matrix = ((LinkReport) readJson(json)).matrix().orElseThrow();
    assertThat(matrix.link(0, 1).orElseThrow().flags()).containsExactly(flag);
  }

  @ParameterizedTest
  @CsvSource({"w", "A", "-", "11"})
  void invalidLinkFlagsAreRejected(String digits) throws Exception {
    String json =
        Files.readString(getFixturePath("v2/launch-links.json"))
            .replace("\"flags\": \"1", "\"flags\": \"" + digits);
    assertThatThrownBy(() -> readJson(json))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining("matrix[0].flags");
  }

  @Test
  void aSparseMatrixOfManyRanksIsSavedInProportionToItsLinks() throws IOException {
    int rankCount = 140_000;
    LinkMatrix.Builder builder = LinkMatrix.builder(rankCount);
    for (int rank = rankCount / 2 - 1; rank >= 0; rank -= 7) {
      builder.add(Link.of(rank, rankCount - 1 - rank, 1, 100)).add(Link.of(0, rank + 1, 1, 100));
    }
    LinkReport report =
        ResultFixtures.createReport(
            ResultFixtures.createHostNames(rankCount, 128), builder.build());

    String json = toJson(report);

    assertThat(json.length()).isLessThan(150 * rankCount);
    assertThat(readJson(json)).isEqualTo(report);
    LinkMatrix matrix = report.matrix().orElseThrow();
    assertThat(matrix.countLinks()).isEqualTo(20_000);
    assertThat(matrix.link(139_993, 6)).contains(Link.of(6, 139_993, 1, 100));
    assertThat(matrix.link(0, 69_993)).isPresent();
    assertThat(matrix.link(0, 69_994)).isEmpty();
    assertThat(HtmlReport.of(report)).contains("groups of 18 hosts");
  }

  @ParameterizedTest
  @CsvSource({"99999999999-", "2o", "x", "5-"})
  void invalidVerdictsAreRejected(String prefix) throws Exception {
    String json =
        Files.readString(getFixturePath("v2/links.json"))
            .replace("\"verdicts\": \"", "\"verdicts\": \"" + prefix);
    assertThatThrownBy(() -> readJson(json)).hasMessageContaining("$.result.matrix");
  }

  @Test
  void version2FindingsGetTheirSlowdownAndTiersTheirLevel() throws Exception {
    LinkReport slow = Results.load(getFixturePath("v2/links.json"), LinkReport.class);
    assertThat(slow.findings().get(0).slowdown()).isBetween(3.8, 4.0);
    assertThat(slow.tiers()).extracting(Tier::level).containsExactly(0, 1);
    assertThat(slow.getHostsToExclude()).containsExactly("node1");
    LinkReport failed = Results.load(getFixturePath("v2/links-failed.json"), LinkReport.class);
    assertThat(failed.findings().get(0).slowdown()).isInfinite();
    assertThat(toJson(failed)).contains("\"slowdown\": 1E+999");
    assertThat(Results.load(getFixturePath("v2/links-not-judged.json"), LinkReport.class).reason())
        .contains("no other path");
  }

  @Test
  void version2LatencyErrorOfOneBecomesAFlag() throws IOException {
    Link marked = new Link(0, 1, 9, 5, 5, 1, 0, Verdict.OK, Set.of());
    String json = toJson(ResultFixtures.createAllPairsReport(List.of("a", "b"), (a, b) -> marked));
    LinkReport loaded = (LinkReport) readJson(json.replace("\"version\": 3", "\"version\": 2"));
    assertThat(loaded.matrix().orElseThrow().link(0, 1))
        .contains(marked.withFlag(Link.Flag.LATENCY_CPU_WAIT, true));
  }

  @Test
  void version1LinkTestOfTwoHostsIsNotJudged() throws Exception {
    String json = Files.readString(getFixturePath("v1/launch-links.json"));
    assertThat(((LinkReport) readJson(json)).judged()).isTrue();
    assertThat(((LinkReport) readJson(json.replaceAll("node[13]", "node0"))).judged()).isFalse();
  }

  @Test
  void version1LinksAreDirectionalOnlyInStreamMode() throws Exception {
    String json = Files.readString(getFixturePath("v1/launch-links.json"));
    for (String mode : List.of("ping-pong", "stream")) {
      List<Link> links = new ArrayList<>();
      ((LinkReport) readJson(json.replace("ping-pong", mode)))
          .matrix()
          .orElseThrow()
          .forEach(links::add);
      assertThat(links)
          .isNotEmpty()
          .allMatch(link -> link.hasFlag(Link.Flag.DIRECTIONAL) == mode.equals("stream"));
    }
  }
}
