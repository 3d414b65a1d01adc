package io.commprobe.cli.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.ProbeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmTopologyTest {
  @TempDir Path directory;

  private Map<String, List<String>> readPaths(String text, String... hosts) throws IOException {
    Path file = Files.writeString(directory.resolve("topology.conf"), text);
    return SlurmTopology.readSwitchPaths(file, List.of(hosts));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n[8-10]              | n8 n9 n10
          n[08-10,012]         | n08 n09 n10 n012
          r[1-2]n[1,3]-ib,gw   | r1n1-ib r1n3-ib r2n1-ib r2n3-ib gw
          a b,,c               | a b c
          """)
  void hostListsExpandAsInSlurm(String list, String names) {
    assertThat(HostList.expandNames(list, Line.of(1, list))).containsExactly(names.split(" ", -1));
  }

  @Test
  void pathsLeadFromTheTopLevelDown() throws IOException {
    String text =
        """
        \uFEFF# The core comes first.
        switchname = core SWITCHES=spine[1-2],edge LinkSpeed=400\r
        SwitchName=spine1 Switches=leaf[1-2]   # a fat tree
        SwitchName=spine2 Switches=leaf[1-2]

        SwitchName=leaf1 Nodes=node[01-02],\\ # continued
        gpu1
        SwitchName=leaf2 Nodes="node03 node04"
        Include edge.conf
        """;
    Files.writeString(directory.resolve("edge.conf"), "SwitchName=edge Nodes=train.v2-worker-2\\");
    assertThat(readPaths(text, "GPU1", "node04.example.org", "train.v2-worker-2.svc"))
        .isEqualTo(
            Map.of(
                "GPU1", List.of("core", "spine1,spine2", "leaf1"),
                "node04.example.org", List.of("core", "spine1,spine2", "leaf2"),
                "train.v2-worker-2.svc", List.of("core", "edge")));
  }

  @Test
  void blocksAndTheOutputOfScontrolAreRead() throws IOException {
    assertThat(readPaths("BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n3\nBlockSizes=1,2", "n3"))
        .isEqualTo(Map.of("n3", List.of("b2")));
    String shown =
        """
        SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[1-2]
        SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-2] Switches=s0
        """;
    assertThat(readPaths(shown, "n1")).isEqualTo(Map.of("n1", List.of("top", "s0")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SwitchName=a Switches=b;SwitchName=b Switches=a | the switches form a cycle: a > b > a
          SwitchName=a Switches=b                         | line 1 (SwitchName=a Switches=b): the switch 'b' is not defined
          SwitchName=a Nodes=n1;SwitchName=a Nodes=n2     | line 2 (SwitchName=a Nodes=n2): 'a' is defined twice
          SwitchName=a Nodes=n2                           | no Nodes parameter lists the host 'n1'
          SwitchName=a Nodes=n[1-2                        | brackets in 'n[1-2' do not match
          SwitchName=a Nodes=n[2-1]                       | '2-1' is not a number or an ascending range
          SwitchName=a Nodes=n[1-9999]x[1-9999]           | at most 1048576 names
          SwitchName=a Node=n1                            | the parameter 'Node' is not known
          SwitchName=a Nodes=n1 nodes=n2                  | the parameter 'nodes' is given twice
          Nodes=n1                                        | must have SwitchName
          - topology: tree                                | only parameters like Nodes=
          Include topology.conf                           | the files include each other
          Include other.conf                              | other.conf: no such file
          """)
  void anInvalidFileIsRejectedWithItsCause(String lines, String cause) {
    assertThatThrownBy(() -> readPaths(lines.replace(';', '\n'), "n1"))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining(cause);
  }
}
