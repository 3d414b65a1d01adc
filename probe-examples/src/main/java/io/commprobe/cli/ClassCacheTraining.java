package io.commprobe.cli;

import io.commprobe.Probe;
import io.commprobe.ProbeOptions;
import java.io.OutputStream;
import java.nio.file.Path;
import picocli.CommandLine.Help.Ansi;

/** Runs the common commands on two ranks, while the JVM records their classes for the cache. */
final class ClassCacheTraining {
  private ClassCacheTraining() {}

  /** Takes a directory for temporary results. */
  public static void main(String[] args) {
    String json = Path.of(args[0], "sweep.json").toString();
    String csv = Path.of(args[0], "sweep.csv").toString();
    String linksCsv = Path.of(args[0], "links.csv").toString();
    // MPI starts only once in a process, so this probe keeps it initialized between the commands.
    ProbeOptions options = ProbeOptions.defaults();
    try (Probe probe = Probe.over(new MpiRunOptions().openWorld(options), options)) {
      // Both orders, so that rank 0 records the classes of the leading and the following rank.
      runCommand("sweep", "--budget=1", "--output", json, "--output", csv);
      runCommand("sweep", "--budget=1", "--pair=1,0", "--sizes=1..64KiB");
      runCommand("latency", "--budget=0.1");
      runCommand("links", "--budget=1", "--output", linksCsv);
      runCommand("collective", "allreduce", "--budget=0.2", "--sizes=8,1KiB");
      runCommand("exchange", "--budget=0.2", "--sizes=8,1KiB");
      runCommand("load", "--budget=0.5");
      runCommand("place", "--grid=2");
      if (probe.rank() == 0) {
        runCommand("fit", csv, "--predict=1KiB");
        runCommand("report", json, "--format=html");
        runCommand("diagnose", linksCsv);
        runCommand("compare", json, json);
      }
    }
    Main.exitProcess(Main.OK); // records the classes that an exit loads
  }

  private static void runCommand(String... args) {
    int status =
        Main.run(Main.COMMANDS, Ansi.AUTO, OutputStream.nullOutputStream(), System.err, args);
    if (status > Main.FAULT_FOUND) {
      Main.exitProcess(status);
    }
  }
}
