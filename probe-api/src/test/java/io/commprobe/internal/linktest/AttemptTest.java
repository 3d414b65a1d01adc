package io.commprobe.internal.linktest;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.internal.diagnosis.TierThresholds;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.Verdict;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttemptTest {
  private static Link createLink(float forwardMicros, float reverseMicros) {
    return new Link(
        0, 1, 10, forwardMicros, reverseMicros, 0, 0, Verdict.OK, Set.of(Link.Flag.DIRECTIONAL));
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 4000, 0, 0, BAD",
    "1000, 4000, 0.5, 0, INCONCLUSIVE",
    "4000, 1000, 0, 0, GOOD",
    "4000, 4200, 0, 0, INCONCLUSIVE",
    "1000, 1100, 0.5, 0, GOOD",
    "4000, 4200, 0.5, 8e8, BAD"
  })
  void theOnlyLinkIsJudgedByItsFasterDirectionOrByALimit(
      float forward, float reverse, double cpuWait, double minBandwidth, Attempt.Outcome expected) {
    TierThresholds thresholds =
        TierThresholds.compute(
            new HostIndex(List.of("a", "b")),
            List.of(createLink(1000, 4000))::forEach,
            1_000_000,
            new LinkCriteria(minBandwidth, 0, 0.15),
            Reducer.LOCAL);
    Attempt attempt = new Attempt(createLink(forward, reverse), false, cpuWait);
    assertThat(attempt.judgeWithoutControl(thresholds, createLink(1000, 4000))).isEqualTo(expected);
  }
}
