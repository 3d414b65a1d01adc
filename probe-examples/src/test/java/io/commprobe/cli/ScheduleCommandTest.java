package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleCommandTest {
  @Test
  void printsTheBisectionInItsOrder() {
    CommandResult run =
        CommandResult.of("schedule", "--ranks", "16", "--bisection", "--format", "csv");

    assertThat(run.out().lines())
        .hasSize(65)
        .startsWith("round,rank_a,rank_b", "0,0,15", "0,1,14")
        .contains("1,0,8");
  }

  @Test
  void groupsByHostAsText() {
    CommandResult run =
        CommandResult.of("schedule", "--ranks", "4", "--ranks-per-host", "2", "--group-by-host");

    assertThat(run.out()).contains("4 pairs in 2 rounds").doesNotContain(" 0-1", " 2-3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--ranks-per-host=4 | host-aware, 64 ranks on 16 hosts: 216 pairs in 18 rounds",
        "--ranks-per-host=4 --all-pairs | all pairs, 64 ranks: 2016 pairs in 63 rounds",
        "--ranks-per-host=4 --rounds=1 | 32 pairs in 1 rounds",
        "--ranks-per-host=1 | 2016 pairs in 63 rounds"
      })
  void theDefaultIsHostAware(String options, String summary) {
    assertThat(CommandResult.of((Object[]) ("schedule --ranks=64 " + options).split(" ")).out())
        .contains(summary);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "schedule --ranks 1 | between 2 and",
        "schedule --ranks 4 --ranks-per-host 4 --group-by-host | number of hosts",
        "latency --bytes 2GiB | 2147483648",
        "latency --pair 3 | two ranks",
        "latency --reps 0 | repetitions",
        "sweep --timeout 0 | --timeout",
        "sweep --sizes 1,-8 | -8",
        "sweep --mode sideways | not a mode",
        "sweep --sizes 1 --preset euroben | --preset",
        "links --all-pairs --bisection | but is both",
        "links --bytes 0 | between 1 and"
      })
  void badInputIsRejectedBeforeMpiStarts(String command, String cause) {
    CommandResult run = CommandResult.of((Object[]) command.split(" "));

    assertThat(run.status()).isEqualTo(Main.BAD_INPUT);
    assertThat(run.err()).contains(cause);
  }
}
