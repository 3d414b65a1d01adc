package io.commprobe.links;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.ProbeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  @Test
  void bisectionOfSixteenRotatesTheUpperHalf() {
    assertThat(listPartners(Schedule.bisection(16), 0))
        .containsExactly(15, 8, 9, 10, 11, 12, 13, 14);
    assertThat(listPartners(Schedule.bisection(16), 1))
        .containsExactly(14, 15, 8, 9, 10, 11, 12, 13);
  }

  @Test
  void hugeJobsNeedNoTable() {
    Schedule million = Schedule.allPairs(1_000_000);
    assertThat(million.serial().rounds()).isEqualTo(499_999_500_000L);
    for (Schedule schedule :
        List.of(
            million.shuffled(1),
            million.screen(3),
            Schedule.allPairs(Integer.MAX_VALUE),
            Schedule.bisection(Integer.MAX_VALUE),
            Schedule.byHost(createHostBlocks(1_000_000, 100)))) {
      long last = schedule.rounds() - 1;
      assertThat(schedule.partner(last, schedule.partner(last, 999_999))).isEqualTo(999_999);
    }
    Schedule serial = million.serial();
    assertThat(IntStream.range(0, 1_000_000).filter(r -> serial.partner(400_000_000_000L, r) >= 0))
        .hasSize(2);
  }

  @Test
  void aScreenMeetsADifferentHostEachRound() {
    assertThat(listPartners(Schedule.byHost(createHostBlocks(64, 8)).screen(4), 0))
        .extracting(rank -> rank / 8)
        .hasSize(4)
        .doesNotHaveDuplicates();
  }

  @Test
  void seedsGiveDifferentOrdersAndCuts() {
    assertThat(
            IntStream.range(0, 20)
                .mapToObj(s -> listPartners(Schedule.allPairs(16).shuffled(s), 0)))
        .doesNotHaveDuplicates();
    assertThat(listPartners(Schedule.bisection(16).shuffled(1), 0)).anyMatch(rank -> rank < 8);
  }

  @Test
  void modifiersCommute() {
    Schedule one = Schedule.byHost(createHostBlocks(12, 3)).shuffled(7).screen(2).serial();
    Schedule other = Schedule.byHost(createHostBlocks(12, 3)).serial().screen(2).shuffled(7);
    assertThat(one).isEqualTo(other).hasSameHashCodeAs(other);
    assertThat(one.fingerprint()).isEqualTo(other.fingerprint());
    assertThat(one.description())
        .isEqualTo(
            "all pairs between hosts, 12 ranks on 4 hosts, shuffled with seed 7, 2-round screen,"
                + " serial");
  }

  @Test
  void differentSchedulesHaveDifferentFingerprints() {
    List<Schedule> all = new ArrayList<>();
    for (int ranks = 8; ranks < 20; ranks++) {
      for (Schedule base :
          List.of(
              Schedule.allPairs(ranks),
              Schedule.bisection(ranks),
              Schedule.byHost(createHostBlocks(ranks, 1)),
              Schedule.byHost(createHostBlocks(ranks, 2)),
              Schedule.bisectionByHost(createHostBlocks(ranks, 2)),
              Schedule.ofPairs(ranks, List.of(new int[] {0, 1})),
              Schedule.ofPairs(ranks, List.of(new int[] {0, 2})))) {
        all.addAll(
            List.of(base, base.serial(), base.shuffled(0), base.shuffled(1), base.screen(4)));
      }
    }
    assertThat(all).doesNotHaveDuplicates();
    assertThat(all).extracting(Schedule::fingerprint).doesNotHaveDuplicates();
  }

  @Test
  void badInputNamesTheSettingTheBoundAndTheValue() {
    assertRejected(() -> Schedule.allPairs(1), "ranks must be at least 2");
    assertRejected(() -> Schedule.bisection(-4), "but is -4");
    assertRejected(() -> Schedule.byHost(List.of("a")), "ranks must be at least 2");
    assertRejected(() -> Schedule.byHost(List.of("a", "a")), "leaves out the pairs inside a host");
    assertRejected(() -> Schedule.bisectionByHost(List.of("a", "a")), "but is 1 (a)");
    assertRejected(() -> Schedule.byHost(Arrays.asList("a", null)), "host of rank 1");
    assertRejected(
        () -> Schedule.ofPairs(4, List.of(new int[] {1, 4})), "between 0 and 3, but is 4");
    assertRejected(() -> Schedule.ofPairs(4, List.of(new int[] {1, 1})), "two different ranks");
    assertRejected(() -> Schedule.ofPairs(4, List.of(new int[] {1})), "two ranks, but is [1]");
    assertRejected(() -> Schedule.allPairs(4).screen(0), "but is 0");
    assertRejected(
        () -> Schedule.allPairs(5).screen(1), "at least 2 to reach every rank, but is 1");
    assertRejected(() -> Schedule.allPairs(4).partner(3, 0), "round must be between 0 and 2");
    assertRejected(() -> Schedule.allPairs(4).partner(0, 4), "rank must be between 0 and 3");
  }

  private static void assertRejected(ThrowingCallable call, String message) {
    assertThatThrownBy(call).isInstanceOf(ProbeException.class).hasMessageContaining(message);
  }

  static List<String> createHostBlocks(int ranks, int ranksPerHost) {
    return IntStream.range(0, ranks).mapToObj(rank -> "node" + rank / ranksPerHost).toList();
  }

  private static List<Integer> listPartners(Schedule schedule, int rank) {
    return LongStream.range(0, schedule.rounds()).mapToObj(r -> schedule.partner(r, rank)).toList();
  }
}
