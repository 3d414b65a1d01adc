package io.commprobe.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AvailableMemoryTest {
  @TempDir Path root;
  private AvailableMemory memory;

  @BeforeEach
  void createHost() throws IOException {
    writeFile("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB");
    memory = new AvailableMemory(root.toString());
  }

  private void writeFile(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text + "\n");
  }

  @Test
  void usesTheHostsMemoryWithoutALimit() throws IOException {
    writeFile("proc/self/cgroup", "4:memory:/\n0::/");
    writeFile("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
    writeFile("sys/fs/cgroup/memory/memory.usage_in_bytes", "5000");

    assertThat(memory.readBytes()).isEqualTo(8_000_000L * 1024);
    assertThat(memory.readTotalBytes()).isEqualTo(9_000_000L * 1024);
  }

  @Test
  void usesTheLimitOfAnAncestorCgroupAndIgnoresPageCache() throws IOException {
    writeFile("proc/self/cgroup", "0::/job_7/step_0/task_1");
    writeFile("sys/fs/cgroup/job_7/step_0/task_1/memory.max", "max");
    writeFile("sys/fs/cgroup/job_7/step_0/task_1/memory.current", "100");
    writeFile("sys/fs/cgroup/job_7/memory.max", "1000");
    writeFile("sys/fs/cgroup/job_7/memory.current", "900");
    writeFile("sys/fs/cgroup/job_7/memory.stat", "anon 600\ninactive_file 200\nactive_file 100");

    assertThat(memory.readBytes()).isEqualTo(400);
  }

  @Test
  void usesTheLimitOfAContainerWhoseCgroupIsMountedAsTheRoot() throws IOException {
    writeFile("proc/self/cgroup", "5:cpu,cpuacct:/docker/a1\n4:memory:/docker/a1");
    writeFile("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000");
    writeFile("sys/fs/cgroup/memory/memory.usage_in_bytes", "700");
    writeFile("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50");

    assertThat(memory.readBytes()).isEqualTo(350);
  }
}
