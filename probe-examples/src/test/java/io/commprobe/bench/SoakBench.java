package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import io.commprobe.internal.util.ProcFs;
import io.commprobe.mpi.MpiProbe;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** 100,000 calls and 2,000 open/close cycles after as many to warm up, and what grew meanwhile. */
public final class SoakBench {
  private static final int[] SIZES = {1, 500, 5000, 70_000};

  /** Loose, so that the calls are many rather than long. */
  private static final ProbeOptions OPTIONS = ProbeOptions.builder().precision(0.5).build();

  private SoakBench() {}

  /** Runs under mpirun, best with a fixed and pre-touched heap. */
  public static void main(String[] args) throws JMException, InterruptedException {
    try (Probe probe = MpiProbe.start(OPTIONS)) {
      measureResources();
      runCycles(probe, 2000);
      double[] before = measureResources();
      runCycles(probe, 2000);
      double[] after = measureResources();
      BenchmarkOutput.print("heap growth", after[0] - before[0], "KiB");
      BenchmarkOutput.print("resident growth", after[1] - before[1], "KiB");
      BenchmarkOutput.print("communicator growth", after[2] - before[2], "handles");
    }
  }

  private static void runCycles(Probe probe, int cycleCount) {
    for (int cycle = 0; cycle < cycleCount; cycle++) {
      try (Probe shortLived = MpiProbe.start(OPTIONS)) {
        shortLived.between(0, 1).measure(1 << 20);
      }
      for (int call = 0; call < 50; call++) {
        probe.between(0, 1).measure(SIZES[call % SIZES.length]);
      }
    }
  }

  // The JIT keeps its scratch memory for five seconds, and malloc keeps what is freed.
  private static double[] measureResources() throws JMException, InterruptedException {
    System.gc();
    Thread.sleep(6000);
    ManagementFactory.getPlatformMBeanServer()
        .invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"),
            "systemTrimNativeHeap",
            null,
            null);
    System.gc();
    return new double[] {
      ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024.0,
      Double.parseDouble(ProcFs.readEntry("/proc/self/status", "VmRSS").replace(" kB", "")),
      Baseline.nextCommunicator()
    };
  }
}
