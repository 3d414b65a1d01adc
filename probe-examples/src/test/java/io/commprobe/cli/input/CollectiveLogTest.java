package io.commprobe.cli.input;

import static io.commprobe.cli.input.TableReaderTest.read;
import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.group.Collective;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.group.TimeDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CollectiveLogTest {
  private static GroupResult readGroup(String lines) {
    return (GroupResult) read(lines.replace('~', '\n'), note -> {});
  }

  @ParameterizedTest
  @CsvSource({
    "Allreduce, Allreduce, ALLREDUCE",
    "Broadcast, Bcast, BROADCAST",
    "Allgather, Allgather, ALLGATHER",
    "All-to-All Personalized Exchange, Alltoall, ALLTOALL",
    "Reduce, Reduce, REDUCE",
    "Reduce_scatter, Reduce_scatter, REDUCE_SCATTER",
    "Gather, Gather, GATHER",
    "Scatter, Scatter, SCATTER"
  })
  void bothSuitesGiveTheMeanOverRanks(String osuName, String imbName, Collective collective) {
    GroupResult osu =
        readGroup(
            ("# OSU MPI " + osuName + " Latency Test v7.3~# Datatype: MPI_CHAR.~")
                + "# Size   Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations~8  2.5  1  4  1000");
    GroupResult imb =
        readGroup(
            ("# Benchmarking " + imbName + "~# #processes = 32~")
                + "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]~0 9 0.00 0.00 0.00~8 9 1 4 2.5~16 out-of-mem.; needed X");
    for (GroupResult result : List.of(osu, imb)) {
      assertThat(result.collective()).contains(collective);
      assertThat(result.measurements()).containsExactly(GroupMeasurement.of(8, 2.5));
    }
    assertThat(osu.getTimeDefinition()).isEqualTo(TimeDefinition.OSU);
    assertThat(imb.getTimeDefinition()).isEqualTo(TimeDefinition.IMB);
    assertThat(imb.unreachedBytes()).containsExactly(16);
    assertThat(imb.conditions().path()).endsWith("; 32 processes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# OSU MPI Barrier Latency Test v5.8~# Avg Latency(us)~     2.50~~real 0m7.045s~Done",
        "[0] # OSU MPI Barrier Latency Test v7.3~[0] # Avg Latency(us)   Min Latency(us)  Iterations~[0]  2.50  1.00  1000",
        "# Benchmarking Barrier~# #processes = 4~#----~ #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]~ 1000  1.00  4.00  2.50"
      })
  void aBarrierHasSizeZero(String lines) {
    GroupResult result = readGroup(lines);
    assertThat(result.collective()).contains(Collective.BARRIER);
    assertThat(result.measurements()).containsExactly(GroupMeasurement.of(0, 2.5));
  }

  @Test
  void otherBenchmarksOfTheSuitesAreReadForAComparison() {
    String log =
        """
        # OSU MPI Non-blocking Allreduce Latency Test v5.6.3
        # Overall = Coll. Init + Compute + MPI_Test + MPI_Wait
        # Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)
        8                       8.00              5.00              4.00             22.00
        # OSU MPI Non-blocking Barrier Latency Test v5.6.3
        # Overall = Coll. Init + Compute + MPI_Test + MPI_Wait
        # Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)
                 3.00              2.00              1.50             22.00
        # OSU MPI_Get Bandwidth Test v5.6.3
        # Size      Bandwidth (MB/s)
        8                      16.00
        """;
    assertThat(new RunCombiner(TableReader.readTables(log), "").readAllRuns())
        .extracting(
            run ->
                run.name()
                    + " "
                    + ((GroupResult) run.result()).measurements().get(0).medianMicros())
        .containsExactly(
            "OSU non blocking allreduce 8.0",
            "OSU non blocking barrier 3.0",
            "OSU get bandwidth 0.5");
  }
}
