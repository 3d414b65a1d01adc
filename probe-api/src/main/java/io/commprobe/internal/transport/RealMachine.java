package io.commprobe.internal.transport;

import io.commprobe.internal.util.AvailableMemory;
import io.commprobe.internal.util.CpuQuota;
import io.commprobe.internal.util.JvmStatus;
import io.commprobe.internal.util.ProcFs;
import org.jspecify.annotations.Nullable;

/** The machine that this JVM runs on. */
final class RealMachine implements Machine {
  @Override
  public long readCpuWaitNanos() {
    return ProcFs.readCpuWaitNanos();
  }

  @Override
  public long readCoreId() {
    return ProcFs.readCoreId();
  }

  @Override
  public long countThrottledPeriods() {
    return CpuQuota.countThrottledPeriods();
  }

  @Override
  public boolean hasQuotaLimited(long startCount, int pollingRankCount) {
    return CpuQuota.hasLimited(startCount, pollingRankCount);
  }

  @Override
  public long countCollections() {
    return JvmStatus.countCollections();
  }

  @Override
  public boolean isInterpreted() {
    return JvmStatus.isInterpreted();
  }

  @Override
  public boolean needsWarmUp() {
    return true;
  }

  @Override
  public boolean awaitIdleCompilers(long timeoutNanos) {
    return JvmStatus.awaitIdleCompilers(timeoutNanos);
  }

  @Override
  public long readAvailableBytes() {
    return new AvailableMemory("").readBytes();
  }

  @Override
  public long readTotalBytes() {
    return new AvailableMemory("").readTotalBytes();
  }

  @Override
  public @Nullable String getEnvironment(String name) {
    return System.getenv(name);
  }
}
