package io.commprobe.cli.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PairTableTest {
  @TempDir Path directory;

  /** Reads text in which {@code ~} stands for a line feed. */
  private PairTable.Links readTable(String text) throws IOException {
    Path file = Files.writeString(directory.resolve("pairs.csv"), text.replace('~', '\n'));
    return (PairTable.Links) InputFile.readLinks(file);
  }

  private static Link getLink(PairTable.Links links, int rankA, int rankB) {
    return links.matrix().link(rankA, rankB).orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "source_host,destination_host,latency_us,bandwidth_mb_per_s~n2,n10,1.5,2500",
        "\uFEFFPair test, May~~Src;Dst;Latency (ns);BW [GB/s]\r~;;;~n2;n10;1500;2,5\r~End of report",
        "# node1 node2 rtt (us) Gbit/s~n2 n10 3 20",
        "bandwidthMBps\tto\tfrom\tlatencyMs~2500\tn10\tn2\t0.0015",
        "| client | server | Gbps | duration_s | delay_us |~|---|---|~| n2 | n10 | 20 | 10 | 1.5 |",
        "SRC,DST,MIN_LATENCY_US,LATENCY_US,LATENCY_STD,MAX MB/S,MB/S~n2,n10,1,1.5,0.1,9,2500",
        "Host_A,Host_B,Latency_Us,Bandwidth_Mb_Per_S~\"n2\",\"n10\",1.5,\"2,500.0\"",
        "src,dst,lat_us,Mb/s~n2,n10,9,1000~n2,n10,1.5,20000~src,dst,Mb/s,lat_us~n2,n10,21000,1.4",
        "src,dst,bytes,time_us,MB/s,lat_us~n2,n10,4096,9,900,9~n2,n10,0,9,0.00,1.5~n2,n10,1000000,9,2500,400",
        "latency_us,n2,n10~n2,0,1.5~n10,0,0~~Bandwidth in MB/s~,n10,n2~n10,-,~n2,2500,-",
        "us,n2,n10,~N2,0,1.5,~N10,1.5,0,~MB/s,n2,n10~n2,,2500,~n10,,,",
        "first_host,second_host,latency_microseconds,gigabits_per_second~n2,n10,1.5,20",
        "host_x,host_y,lat,bandwidth_GBs~n2,n10,1.5,2.5",
        "src,dst,lat,MB/s~\033[32mn2\033[0m,n10,\033[1;31m1.5\033[0m,2500",
        "src,dst,lat,MB/s~n2,n10,1.5,~N2,N10,,2500",
        "src,dst,\"Latency~(us)\",remark,MB/s~n2,n10,1.5,\"a 5\"\" rack,~~n1,n3,9\",2500",
        "Latency [us]~n2 n10~n2 NA 1.5~n10 1.5 NA~GB/s n2 n10~n2 0 2.5~n10 2.5 0"
      })
  void otherNamesUnitsAndLayoutsGiveTheSameLink(String text) throws IOException {
    PairTable.Links links = readTable(text);
    Link link = getLink(links, 0, 1);
    assertThat(links.conditions().hosts()).containsExactly("n2", "n10");
    assertThat(links.conditions().ranks()).isEmpty();
    assertThat((double) link.latencyMicros()).isCloseTo(1.5, withinPercentage(1e-4));
    assertThat(Link.toBytesPerSecond(links.bytes(), link.worseTransferMicros()))
        .isCloseTo(2.5e9, withinPercentage(1e-4));
    assertThat(link.flags()).isEmpty();
  }

  @Test
  void whatATableLacksStaysUnknown() throws IOException {
    PairTable.Links links =
        readTable("src,dst,latency_us,MB/s~a,b,2,~a,c,,1000~c,a,N/A,500~b,c,5,0~a,a,1,9~a,d,,");
    assertThat(links.bytes()).isZero();
    assertThat(links.conditions().hosts()).containsExactly("a", "b", "c", "d");
    assertThat(getLink(links, 0, 1)).isEqualTo(Link.of(0, 1, 2, 0));
    assertThat(getLink(links, 0, 2)).isEqualTo(Link.of(0, 2, 0, 1000, 2000));
    assertThat(getLink(links, 1, 2)).isEqualTo(Link.failed(1, 2));
    assertThat(links.matrix().countLinks()).isEqualTo(3);
  }

  @Test
  void theTimeOfALargeMessageIsATransferTime() throws IOException {
    PairTable.Links links = readTable("src,dst,size_KiB,time_ms~a,b,1024,0.25");
    assertThat(links.bytes()).isEqualTo(1 << 20);
    assertThat(getLink(links, 0, 1)).isEqualTo(Link.of(0, 1, 0, 250));
  }

  @Test
  void aSizeThatFewPairsHaveDoesNotDisplaceTheOthers() throws IOException {
    PairTable.Links links =
        readTable(
            "src,dst,bytes,MB/s~a,b,1000000,1000~a,c,1000000,100~b,c,1000000,1000~a,b,4000000,1100");
    assertThat(links.bytes()).isEqualTo(1_000_000);
    assertThat(getLink(links, 0, 2)).isEqualTo(Link.of(0, 2, 0, 10_000));
  }

  @Test
  void theLinkCsvOfRelease2KeepsRanksDirectionsAndVerdicts() throws IOException {
    PairTable.Links links =
        readTable(
            """
            rank_a,rank_b,host_a,host_b,one_way_us,mb_per_s,verdict,bytes,a_to_b_mb_per_s,b_to_a_mb_per_s,note,direction,flags
            0,1,'=a,'=a,2.00000,1000.00,contended,100000,,,,sum-of-both,shared-adapter
            0,2,'=a,b,2.50000,250.000,slow,100000,1000.00,250.000,,b-to-a,directional
            1,2,'=a,b,,,slow,100000,,,failed: timed out,,timed-out
            """);
    assertThat(links.conditions().hosts()).containsExactly("=a", "=a", "b");
    assertThat(links.conditions().ranks()).isEqualTo(List.of(0, 1, 2));
    assertThat(links.conditions().mode()).isEqualTo(Mode.BIDIRECTIONAL);
    assertThat(links.bytes()).isEqualTo(100_000);
    assertThat(getLink(links, 0, 1))
        .isEqualTo(
            new Link(0, 1, 2, 100, 100, 0, 0, Verdict.CONTENDED, Set.of(Link.Flag.SHARED_ADAPTER)));
    assertThat(getLink(links, 0, 2)).isEqualTo(Link.of(0, 2, 2.5, 100, 400).with(Verdict.SLOW));
    assertThat(getLink(links, 1, 2))
        .isEqualTo(Link.failed(1, 2).withFlag(Link.Flag.TIMED_OUT, true));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                           | it is empty
          bytes,one_way_us~1,2~8,3                     | no header names two hosts
          rank_a,rank_b,latency_us~0,1,2               | no header names two hosts
          x,y,time_us~0,1,2                            | no header names two hosts
          src,dst,latency_us                           | no row below this header
          src,dst,latency_us~a,a,1                     | two different hosts
          src,dst,bandwidth~a,b,1                      | the unit of 'bandwidth' is not known
          src,dst,latency_ticks~a,b,1                  | the unit of 'latency_ticks' is not known
          src,dst,latency_us~a,b,1~c,d,fast            | line 3 (c,d,fast): the table in line 1 needs
          src,dst,latency_us~a,b,1~a,c                 | line 3 (a,c)
          src,dst,latency_us~a,b,1~a,,2                | line 3 (a,,2)
          src,dst,latency_us~a,b,1~a,c,2,5             | line 3 (a,c,2,5)
          src,dst,latency_us~a,b,-1                    | the latency '-1' is negative
          src,dst,latency_us~"a~1",b,1                 | line 2 ("a 1",b,1): a host name has a line break
          src,dst,latency_us~"a,b,1~c,d,1              | line 2 ("a,b,1): a quoted cell has no closing
          src,dst,bytes,MB/s~a,b,7,1~a,c,8,1~b,c,9,1   | no message size occurs for half of the pairs
          src,dst,latency_us~a,b,1e99                  | too large
          src,dst,MB/s~a,b,"1,234"                     | could start decimals or group thousands
          ,a,b~a,0,1~b,1,0                             | name the quantity and its unit
          us,node1,node2~node1,0,1~c,1,0                           | line 3 (c,1,0)
          us,x,y,z~x,0,#DIV/0!,1                       | line 2 (x,0,#DIV/0!,1)
          us,a,b,c~a,0,1,1~b,1,0                       | line 3 (b,1,0): the table in line 1 needs one of its hosts and then 3 values
          rank_a,rank_b,host_a,host_b,lat~0,1,a,b,1~0,1,a,c,1 | rank 1 is on both b and c
          """)
  void anythingElseIsRejectedWithItsCause(String text, String cause) {
    assertThatThrownBy(() -> readTable(text))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining("pairs.csv")
        .hasMessageContaining(cause);
  }
}
