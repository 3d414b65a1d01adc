package io.commprobe.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.commprobe.report.HtmlReport;
import io.commprobe.report.TextReport;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Predictions and reports of stubbed group results. */
class GroupResultTest {
  private static final GroupResult EXCHANGE =
      GroupResult.ofExchange(
          2,
          List.of(
              GroupMeasurement.of(4000, 6),
              GroupMeasurement.of(1000, 3),
              GroupMeasurement.of(2000, 4)));

  private static final OperationsResult OPERATIONS =
      OperationsResult.of(
          List.of(
              OperationMeasurement.of("<sendrecv>", 7), OperationMeasurement.of("non-blocking", 5)),
          false);

  @Test
  void predictsAtBetweenAndOutsideTheMeasuredSizes() {
    for (int bytes : new int[] {0, 1000, 1500, 3000, 4000, 10_000}) {
      assertThat(EXCHANGE.predictMicros(bytes)).isCloseTo(2 + bytes / 1000.0, within(1e-6));
    }
  }

  @Test
  void oneSizePredictsNoOtherExceptForABarrier() {
    List<GroupMeasurement> one = List.of(GroupMeasurement.of(0, 3));
    assertThat(GroupResult.ofCollective(Collective.BARRIER, one).predictMicros(64)).isEqualTo(3);
    assertThatThrownBy(() -> GroupResult.ofCollective(Collective.ALLREDUCE, one).predictMicros(64))
        .hasMessageContaining("the only size measured");
  }

  @Test
  void unknownOperationNameListsTheKnownOnes() {
    assertThatThrownBy(() -> OPERATIONS.getMedianMicros("other"))
        .hasMessageContaining("[<sendrecv>, non-blocking]");
  }

  @Test
  void textListsEachTime() {
    assertThat(TextReport.of(EXCHANGE))
        .startsWith("Exchange")
        .containsPattern("2000 +4.000 ")
        .contains("up to 2");
    assertThat(TextReport.of(OPERATIONS))
        .containsPattern("<sendrecv> +7.000 ")
        .contains("The fastest is non-blocking, but its lead is within the noise.");
  }

  @Test
  void htmlPlotsEachTimeAndEscapesNames() {
    assertThat(HtmlReport.of(EXCHANGE)).contains("<svg", "<title>2000 B: 4.000 us</title>");
    assertThat(HtmlReport.of(OPERATIONS))
        .contains("<title>&lt;sendrecv&gt;: 7.000 us</title>")
        .doesNotContain("<sendrecv>");
  }
}
