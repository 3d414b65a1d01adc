package io.commprobe.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuQuotaTest {
  @TempDir Path root;

  private void writeFile(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text + "\n");
  }

  @Test
  void theLowestQuotaOfAllAncestorsLimitsMoreRanksThanItHasCores() throws IOException {
    writeFile("proc/self/cgroup", "0::/job/task");
    writeFile("sys/fs/cgroup/job/cpu.max", "150000 100000");
    writeFile("sys/fs/cgroup/job/cpu.stat", "nr_periods 9\nnr_throttled 4\nthrottled_usec 70");
    writeFile("sys/fs/cgroup/job/task/cpu.max", "max 100000");
    CpuQuota quota = new CpuQuota(root.toString());

    assertThat(quota.isLimiting(4, 2)).isTrue();
    assertThat(quota.isLimiting(4, 1)).isFalse();
    assertThat(quota.isLimiting(3, 1)).as("throttled during the call").isTrue();
  }

  @Test
  void aQuotaThatWasNeverReachedLimitsNothing() throws IOException {
    writeFile("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/task\n0::/");
    writeFile("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
    writeFile("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
    writeFile("sys/fs/cgroup/cpu/task/cpu.cfs_quota_us", "100000");
    writeFile("sys/fs/cgroup/cpu/task/cpu.cfs_period_us", "100000");
    writeFile("sys/fs/cgroup/cpu/task/cpu.stat", "nr_throttled 0");
    CpuQuota quota = new CpuQuota(root.toString());

    assertThat(quota.isLimiting(0, 128)).isFalse();
    writeFile("sys/fs/cgroup/cpu/task/cpu.stat", "nr_throttled 1");
    assertThat(quota.isLimiting(1, 128)).isTrue();
  }

  @Test
  void aSystemWithoutCgroupsHasNoQuota() {
    assertThat(new CpuQuota(root.toString()).isLimiting(0, 128)).isFalse();
  }
}
