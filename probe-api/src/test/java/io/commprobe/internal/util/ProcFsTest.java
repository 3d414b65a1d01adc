package io.commprobe.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcFsTest {
  @TempDir Path cpuDirectory;

  @BeforeEach
  void createTopology() throws IOException {
    writeSiblings("0,64", 0, 64);
    writeSiblings("1,65", 1, 65);
    writeSiblings("8-11", 8, 9, 10, 11);
  }

  private void writeSiblings(String list, int... cpus) throws IOException {
    for (int cpu : cpus) {
      Path topology = Files.createDirectories(cpuDirectory.resolve("cpu" + cpu + "/topology"));
      Files.writeString(topology.resolve("thread_siblings_list"), list + "\n");
    }
  }

  @Test
  void siblingThreadsHaveTheSameCore() {
    assertThat(ProcFs.readCore(cpuDirectory.toString(), 64)).isZero();
    assertThat(ProcFs.readCore(cpuDirectory.toString(), 65)).isEqualTo(1);
    assertThat(ProcFs.readCore(cpuDirectory.toString(), 10)).isEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"0,64|1", "65|1", "8-11|1", "0-1|2", "0-1,64-65|2", "20-22|3", "''|0"})
  void countsPhysicalCores(String cpuList, int expected) {
    assertThat(ProcFs.countCores(cpuDirectory.toString(), cpuList)).isEqualTo(expected);
  }
}
