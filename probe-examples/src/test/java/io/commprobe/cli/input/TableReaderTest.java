package io.commprobe.cli.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.commprobe.Measurement;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class TableReaderTest {
  private static final String IMB =
      """
      WARNING: the message size may exceed the time limit of this job
      # Benchmarking PingPing
      # #processes = 2
             #bytes #repetitions      t[usec]   Mbytes/sec
                  8         1000         9.00         0.89
      #---------------------------------------------------
      # Benchmarking PingPong
      # ( 2 additional processes waiting in MPI_Barrier)
             #bytes #repetitions      t[usec]   Mbytes/sec
                  8         1000         0.25        32.00
      [node1:4242] 3 more processes have sent help message help.txt / no ports
      3 more processes have sent help message "help.txt
               2048         1000      1234.50         1.66
            4194304 time-out.; Time limit is over; use "-time X"
      # Benchmarking Allreduce
             #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
                  8         1000         1.00         3.00         2.00
      """;

  /** Each says that 8 bytes take 0.25 us and 2048 bytes take 1234.5 us. */
  static final List<String> SAME_TABLE =
      List.of(
          "bytes,one_way_us\n8,0.25\n2048,1234.5\n",
          "8 0.25\n2048 1234.5",
          "bytes,us,remark\n8,0.25,warm; second\ttry\n2048,1234.5,",
          "8,0.25\n2048,1234.5",
          "8 0,25\n2048 1234,5",
          "\uFEFFBYTES,One Way Microseconds\r\n\r\n8,0.25\r\n,\r\n2048,1234.5\r\n",
          "Cluster test, 2026\n2026 results\n\nbytes;µs\n8;0,25\n2.048;1.234,5\n",
          "Latency by message size\nsize\ttime\n8\t0.25\n2048\t1234.5\n",
          "\"bytes\",\"us\"\n\"8\",\"0.25\"\n\"2,048\",\"1,234.5\"\n",
          ",host,latencyNanos,size\n0,a,250,8\n1,a,1.2345e6,2048\n",
          "Message size (KiB), Time [ms]\n0.0078125, 0.00025\n2, 1.2345\n",
          "size in bytes  round trip time (s)\n8 5e-7\n2048 2.469e-3\n",
          "bytes,time\nbytes,ms\n8,0.00025\n2048,1.2345\n",
          "| Size | Latency (us) |\n|---|---|\n| 8 | 0.25 |\n| 2048 | 1234.5 |\n",
          "bytes,us\n2048,1234.5\nbytes,us\n8,0.25\nTotal,1234.75\n",
          "# OSU MPI Latency Test v5.6\n# Size          Latency (us)\n8   0.25\n2048   1234.50\n",
          "# OSU MPI-CUDA Latency Test v7.3\n# Size    Latency (us)\n# Datatype: MPI_CHAR.\n8 0.25\n2048 1234.50\n",
          "[1,0]<stdout>:# Size Avg Latency(us)\n[1,0]<stdout>:8 0.25\n[1,0]<stdout>:2048 1234.50\n",
          """
          # OSU MPI Bandwidth Test v7.5
          # Size      Bandwidth (MB/s)
          8                      30.00
          # OSU MPI Latency Test v7.5
          # Datatype: MPI_CHAR.
          # Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations  Validation P50 Tail Lat(us)  P99 Tail Lat(us)
          8                       0.25              0.20              0.90       10000        Pass             0.24              0.80
          2048                 1234.50           1200.00           1300.00        1000        Pass          1230.00           1290.00
          """,
          "# OSU Latency Test\n# Size [B]\t\tLatency [us]\tBandwidth [Gb/s]\nProc <0> on <a>\n8\t\t\t0.25\t\t\t0.26\n2048\t\t\t1234.50\t\t\t0.01\nreal 1.5\n",
          IMB,
          "TEST p2p_latency:\n msgsize  latency(us)  sigma(us)\n 8  0.25  0.01\n 2048  1234.5  3.5\n",
          "# Size  Avg Latency(us)  Transmit Size\n16  0.25  8\n4096  1234.5  2048\n",
          "# ( 2 additional processes waiting in MPI_Barrier)\n#bytes #repetitions t[usec]\n8 9 0.25\n2048 9 1234.5\n",
          "Ping-pong\nbytes,iterations,min_us,avg_us,max_us\n8,9,0.2,0.25,1\n2048,9,1200,1234.5,1300\n",
          "> 8 0.25\n> 8 0.25\n> 2048 1234.5\n",
          "RDMA_Write Latency Test\n #bytes #iterations t_min[usec] t_typical[usec] t_avg[usec]  99% percentile[usec]\n 8    9   0.2   0.25 \t 0.3 \t\t0.9\n 2048    9   1200.0   1234.5 \t 1300.0 \t\t1400.0\n",
          "0: 8 bytes 9 times --> 244.14 Mbps in 0.000000250 sec\n1: 2048 bytes 9 times --> 12.66 Mbps in 0.001234500 sec\n",
          "# Size  Latency (us)\n8  0.25\n2048  1234.5\n4 GB of memory\nBcast\n8  7\n2048  9000\n",
          "       8 244.140625   0.00000025\n    2048 12.656946   0.00123450\n",
          "        8     0.256     0.200     0.300    0.25\n     2048     0.013     0.012     0.014 1234.50\n",
          "Now starting the main loop\n  0:       8 bytes    100 times -->    244.14 Mbps in       0.25 usec\n"
              + "  1:    2048 bytes     10 times -->     12.66 Mbps in    1234.50 usec\n");

  static SweepResult read(String text) {
    return (SweepResult) read(text, note -> {});
  }

  static Result read(String text, Consumer<String> notes) {
    return new RunCombiner(TableReader.readTables(text), "").readPreferred(notes);
  }

  @ParameterizedTest
  @FieldSource("SAME_TABLE")
  void everyFormGivesTheSameTimes(String text) {
    List<Measurement> measurements = read(text).measurements();
    assertThat(measurements).extracting(Measurement::bytes).containsExactly(8, 2048);
    assertThat(measurements.get(0).oneWayMicros()).isCloseTo(0.25, within(1e-9));
    assertThat(measurements.get(1).oneWayMicros()).isCloseTo(1234.5, within(1e-4));
  }

  @Test
  void rowsMayLabelEachOfTheirValues() {
    String rows =
        "Transfer size (B): 8, Transfer Time (s): 0.00000025\nTransfer size (B): 16, Transfer Time (s): 5e-7\n";
    assertThat(read(rows).measurements())
        .extracting(Measurement::oneWayMicros)
        .containsExactly(0.25, 0.5);
    assertThatThrownBy(() -> read("MPI_Bcast\n" + rows)).hasMessageContaining("a collective");
    assertThatThrownBy(() -> read(rows + "Transfer size (B): 32, Transfer Time (s): 0\n"))
        .hasMessageContaining("line 3 (");
  }

  @Test
  void imbNamesItselfAndTheSizesThatItSkipped() {
    SweepResult sweep = read(IMB);
    assertThat(sweep.conditions().path()).isEqualTo("IMB PingPong");
    assertThat(sweep.unreachedBytes()).containsExactly(4194304);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '# Size  Bandwidth (MB/s)~1 7.5~2 15'                        | bandwidth table
          '# Size  MB/s  Messages/s~1 7.5 7500000'                     | bandwidth table
          bytes,mb_per_s~1,7.5~2,15                                    | bandwidth table
          n,MB/s~1,7.5~2,15                                            | bandwidth table
          1 7.5~2 15~4 31~8 60~16 72                                   | shaped like a bandwidth
          1024 2100~65536 9800~524288 11800~4194304 12400              | shaped like a bandwidth
          '# OSU MPI Allgatherv Latency Test~# Size  Avg Latency(us)~4 2' | this is a collective
          '# Benchmarking PingPing~#bytes #repetitions t[usec]~4 9 2'  | this is an exchange in both directions
          '# OSU MPI_Get latency Test~# Size  Latency (us)~4 2'        | this is a one-sided operation
          '# OSU MPI Multi-threaded Latency Test~# Size  Latency (us)~4 2' | (OSU multi threaded) that only compare reads
          '# Benchmarking Window~#bytes #repetitions t[usec]~4 9 2'    | (IMB window) that only compare reads
          TEST p2p_self:~msgsize  latency(us)~4 2                      | an MPICH benchmark other than
          msgsize  latency(us)  sigma(us)~4 2 0.1                      | an MPICH table without the title
          '# Benchmarking Allreduce~4 9 1 3 2'                         | the header above this row is missing
          '# Acme Wavefront Benchmark v2.1~size  time (us)~4 2'        | an unknown benchmark
          '# Acme Wavefront Test~size  time (us)~4 2'                  | an unknown benchmark
          bytes,iterations,min_time (s),max_time (s),avg_time (s)~4,9,1,3,2 | this is a collective
          $ mpirun -np 8 ./my_bcast~size  time (us)~4 2                | announces a collective
          Gather, 16 ranks~4 2~8 2                                     | announces a collective
          test,bytes,us~allreduce,4,2                                  | this is a collective
          bytes,alltoall_us~4,2                                        | this is a collective
          '#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]~4 9 1 3 2' | this is a collective
          '#bytes #iterations t_min[usec] t_max[usec] t_typical[usec]~4 9 1 3 2' | a perftest table
          '#bytes #repetitions t[usec] Mbytes/sec~1000 9 2.00 1000.00' | is 2.0 x bytes / one-way time
          bytes,time,MB/s~1000,0.25,4                                  | x bytes / one-way time
          '0: 1024 bytes 9 times --> 15625.00 Mbps in 1.00 usec'       | x bytes / one-way time
          '# OSU MPI Bandwidth Test~# Size  Bandwidth (Gb/s)~4 2'      | must be MB/s
          '# OSU MPI Latency Test~# Size  Latency (us)~Segmentation fault' | has no rows below it
          bytes,us,low_us,mode~1,2,2,stream~2,2,2,ping-pong            | different modes
          bytes,time (cycles)~1,400                                    | unit of 'time (cycles)'
          bytes,time (\uFFFDs)~1,400                                   | is not known
          bytes,time (1e-3 s)~1,400                                    | is not known
          size (KB),us~1,400                                           | unit of 'size (KB)'
          Times in ms~bytes,time~1,4                                   | may not be bytes and one-way microseconds
          1 1.6e-7~2 1.7e-7                                            | too short to be microseconds
          bytes,tcp_us,shm_us~1,9,2                                    | keep only one of the columns tcp_us, shm_us
          bytes,us~1,0,25                                              | separate the columns by semicolons
          bytes  us~1  987~2  1,234                                    | the mark in '1,234'
          bytes,us~1,2~2,n/a                                           | line 3 (2,n/a): the time 'n/a' is not a number
          bytes,us~1,2~2,                                              | the time is missing
          bytes us~1 2~2                                               | it has 1 value for 2 columns
          bytes,us~1,2~1O24,3                                          | the size '1O24' is not a number
          bytes,us~1,0                                                 | above 0
          bytes,us~-1,2                                                | between 0 and 1073741824
          '# Size  Latency (us)  Validation~1  2  Fail'                | corrupted data
          1 1000 0.44~2 1000 0.45                                      | neither NetPIPE's columns
          rank_a,rank_b,one_way_us,bytes~0,1,2,1024                    | only from JSON
          bytes,median_us,low_us,slowest_rank~8,2,2,1                  | an exchange is read back only from JSON
          bytes,us,low_us,refinements~8,2,2,6:2                        | the refinement '6:2'
          Sweep of 2 sizes~bytes  one-way us~1  2                      | text report
          bytes us~1 2~2 3 [node1:7] lost the connection              | it has 6 values for 2 columns
          bytes,us,low_us,mode~1,2,2,other                             | the mode must be
          bytes,us,note,mode~1,2,"a~b",stream                          | a quoted cell has a line break
          '1: 1 B 900 times --> 4.706 Mbps in 1.700 usecs'             | use its -o file
          nothing here                                                 | no table of sizes and times
          """)
  void whatCouldBeMisreadIsRejectedByCause(String lines, String cause) {
    assertThatThrownBy(() -> read(lines.replace('~', '\n')))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aSweepsOwnCsvKeepsItsRefinementsAndVerifiedMessages() {
    SweepResult sweep =
        read(
            "bytes,one_way_us,low_us,mode,verified_messages,refinements\n"
                + "8,2,2,stream,1,\n64,5,5,stream,2,32:2.5:2.25:2.75 33:4.5:4:5\n");
    assertThat(sweep.measurements())
        .extracting(Measurement::verifiedMessages)
        .containsExactly(1, 2);
    assertThat(sweep.refinements()).extracting(Measurement::bytes).containsExactly(32, 33);
    assertThat(sweep.refinements().get(0).timing())
        .extracting("medianMicros", "lowMicros", "highMicros")
        .containsExactly(2.5, 2.25, 2.75);
    assertThat(sweep.refinements().get(0).conditions()).isEqualTo(sweep.conditions());
  }

  @Test
  void tooManyRowsAreRejected() {
    assertThatThrownBy(() -> read("1 2\n".repeat(200_001)))
        .hasMessageContaining("at most 200000 rows");
  }

  @Test
  void mutatedTablesAreReadCorrectlyOrRejected() {
    Random random = new Random(4);
    String alphabet = "0123456789.,;|\t \n\r\"#-e([\0\uFEFF\u2003";
    int rejectedCount = 0;
    for (String table : SAME_TABLE) {
      for (int i = 0; i < 30; i++) {
        int index = random.nextInt(table.length());
        String text =
            new StringBuilder(table)
                .replace(
                    index,
                    index + random.nextInt(2),
                    "" + alphabet.charAt(random.nextInt(alphabet.length())))
                .toString();
        try {
          List<Measurement> measurements = read(text).measurements();
          // An edit that keeps the names, units and lines can change or hide only one row.
          if (!Character.isLetter(table.charAt(index))
              && text.lines().count() == table.lines().count()) {
            assertThat(measurements).as(text).anyMatch(TableReaderTest::hasOriginalValue);
          }
        } catch (ProbeException e) {
          assertThat(e.kind()).isEqualTo(ProbeException.Kind.BAD_INPUT);
          rejectedCount++;
        }
      }
    }
    assertThat(rejectedCount).isBetween(50, 30 * SAME_TABLE.size() / 2);
  }

  private static boolean hasOriginalValue(Measurement measurement) {
    double expected = measurement.bytes() == 8 ? 0.25 : measurement.bytes() == 2048 ? 1234.5 : 0;
    return Math.abs(measurement.oneWayMicros() - expected) < 1e-4 * expected;
  }
}
