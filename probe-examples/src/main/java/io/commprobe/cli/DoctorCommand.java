package io.commprobe.cli;

import io.commprobe.Caveat;
import io.commprobe.Communicator;
import io.commprobe.Measurement;
import io.commprobe.Probe;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.RoundTrips;
import io.commprobe.internal.util.CpuQuota;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.ProcFs;
import io.commprobe.internal.util.Version;
import io.commprobe.mpi.internal.Connector;
import io.commprobe.mpi.internal.LauncherEnvironment;
import io.commprobe.mpi.internal.LibraryLocator;
import io.commprobe.mpi.internal.Signals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Checks the set-up and gives the fix for each fault. */
@Command(name = "doctor", description = "Check the set-up (best under mpirun -np 2).")
final class DoctorCommand implements Callable<Integer> {
  private static final String OK = "ok";
  private static final String NOTE = "note";
  private static final String FAIL = "FAIL";
  private static final String BINDING_FIX =
      "Launch with --bind-to core (Open MPI), -bind-to core (MPICH) or --cpu-bind=cores (Slurm),"
          + " and no more ranks than cores";

  /**
   * Shared memory is below 1 us even across sockets, and the kernel's network stack is above 2. A
   * loopback through an RDMA adapter can be as fast as the former, so a low latency proves nothing.
   */
  private static final double MAX_SHARED_MEMORY_MICROS = 2;

  @Spec CommandSpec command;
  @Mixin MpiRunOptions job;

  private final List<String> lines = new ArrayList<>();
  private boolean failed;

  /** Whether all ranks have the same measurement, so that rank 0 can print for all. */
  private boolean measured;

  @Override
  public Integer call() {
    ProbeOptions options = job.createOptionsBuilder().build();
    addLine(OK, "commprobe", "version " + Version.CURRENT);
    checkJvm();
    Probe probe = null;
    try {
      Communicator world = job.openWorld(options);
      probe = Probe.over(world, options);
      String file = LibraryLocator.findLoadedLibrary().map(path -> " in " + path).orElse("");
      addLine(OK, "libmpi", world.description().library() + file);
      checkMpi(probe);
    } catch (ProbeException e) {
      String startSubject = e.kind() == ProbeException.Kind.TIMEOUT ? "launcher" : "libmpi";
      addLine(FAIL, probe == null ? startSubject : "measurement", String.valueOf(e.getMessage()));
    }
    boolean firstRank = probe == null ? LauncherEnvironment.isFirstRank() : probe.rank() == 0;
    if (firstRank || (failed && !measured)) {
      lines.forEach(command.commandLine().getOut()::println);
      command.commandLine().getOut().flush();
    }
    if (probe != null) {
      probe.close();
    }
    return failed ? Main.FAILED : Main.OK;
  }

  private void checkJvm() {
    Optional<String> foreign = Connector.findForeignProblem();
    Optional<String> bindings = Connector.findBindingsProblem();
    String missingGrade = foreign.isPresent() && bindings.isPresent() ? FAIL : NOTE;
    boolean hasForeignApi = Runtime.version().feature() >= 22;
    addLine(
        hasForeignApi ? OK : missingGrade,
        "JDK",
        "Java "
            + Runtime.version()
            + (hasForeignApi
                ? ""
                : " can only use Open MPI's bindings. Install a JDK 22 or later"));
    addLine(
        foreign.isEmpty() ? OK : missingGrade,
        "native access",
        foreign.orElse("java.lang.foreign can call libmpi"));
    addLine(
        bindings.isEmpty() ? OK : missingGrade,
        "mpi.jar",
        bindings
            .map(problem -> problem + ". Set COMMPROBE_MPI_JAR to use the Java bindings")
            .orElse("Open MPI's Java bindings are available"));
  }

  private void checkMpi(Probe probe) {
    Optional<String> conflict = Signals.findHandlerConflict();
    addLine(
        conflict.isEmpty() ? OK : FAIL, "signal handlers", conflict.orElse("SIGSEGV is the JVM's"));
    if (conflict.isPresent()) {
      return; // any hot code could now kill this JVM before it has printed the fix
    }
    if (probe.size() == 1) {
      addLine(NOTE, "launcher", "one rank only. Run this under mpirun -np 2 to check the launcher");
      checkBinding();
      return;
    }
    Optional<List<Integer>> localPair = findPairOnOneHost(probe.hosts());
    List<Integer> pair = localPair.orElse(List.of(0, 1));
    Measurement latency = probe.between(pair.get(0), pair.get(1)).latency();
    measured = true;
    String ranks = "ranks " + pair.get(0) + " and " + pair.get(1);
    String time = Formats.formatMicros(latency.oneWayMicros());
    addLine(
        OK,
        "launcher",
        probe.size() + " ranks found each other; " + ranks + " are " + time + " apart");
    checkCpuQuota(Collections.frequency(probe.hosts(), probe.hosts().get(0)), latency);
    if (latency.caveats().contains(Caveat.SHARED_CORE)) {
      addLine(FAIL, "binding", ranks + " share a core. " + BINDING_FIX);
      return;
    }
    checkBinding();
    if (localPair.isPresent()) {
      checkSharedMemory(ranks, latency);
    }
  }

  /** Returns the first two ranks that have the same host. */
  static Optional<List<Integer>> findPairOnOneHost(List<String> hosts) {
    Map<String, Integer> firstRankByHost = new HashMap<>();
    for (int rank = 0; rank < hosts.size(); rank++) {
      Integer firstRank = firstRankByHost.putIfAbsent(hosts.get(rank), rank);
      if (firstRank != null) {
        return Optional.of(List.of(firstRank, rank));
      }
    }
    return Optional.empty();
  }

  private void checkCpuQuota(int hostRankCount, Measurement latency) {
    double cores = CpuQuota.getCores();
    boolean throttled = latency.caveats().contains(Caveat.CPU_QUOTA);
    if (throttled || cores < hostRankCount) {
      addLine(
          throttled ? FAIL : NOTE,
          "CPU quota",
          (Double.isFinite(cores)
                  ? "the cgroup of rank 0 has a quota of " + cores + " cores, and "
                  : "a measured rank was throttled, and ")
              + "each of the "
              + Formats.formatCount(hostRankCount, "rank")
              + " on its host needs a core. Raise the container's CPU limit, or use a CPU set");
    }
  }

  private void checkBinding() {
    String cpuList = ProcFs.readEntry("/proc/self/status", "Cpus_allowed_list");
    if (ProcFs.countCores(cpuList) == 1) {
      addLine(OK, "binding", "bound to one core, CPU " + cpuList);
    } else {
      addLine(
          NOTE, "binding", "not bound (CPUs " + cpuList + "), so results may vary. " + BINDING_FIX);
    }
  }

  // Other load on the host raises the median, but rarely the minimum.
  private void checkSharedMemory(String ranks, Measurement latency) {
    RoundTrips roundTrips = latency.roundTrips();
    double minimumMicros =
        roundTrips.count() == 0 ? latency.oneWayMicros() : roundTrips.percentileMicros(0) / 2;
    String observation =
        ranks
            + " are on one host, with a minimum latency of "
            + Formats.formatMicros(minimumMicros);
    if (minimumMicros <= MAX_SHARED_MEMORY_MICROS) {
      addLine(OK, "local latency", observation + ", which rules out TCP");
    } else {
      addLine(
          FAIL,
          "shared memory",
          "not in use: "
              + observation
              + ", where at most "
              + Formats.formatMicros(MAX_SHARED_MEMORY_MICROS)
              + " is expected. Allow it in --mca btl, UCX_TLS or I_MPI_FABRICS, unset"
              + " MPIR_CVAR_NOLOCAL, and check that /dev/shm is writable");
    }
  }

  private void addLine(String grade, String subject, String text) {
    failed |= grade.equals(FAIL);
    lines.add(String.format("%-5s %s: %s", grade, subject, Formats.escapeControlCharacters(text)));
  }
}
