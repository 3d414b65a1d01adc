package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code doctor} on correct and faulty set-ups of real MPI. */
class DoctorIT {
  private static final List<String> DOCTOR = List.of(Shell.getScriptPath("commprobe"), "doctor");

  @Test
  void passesACorrectSetUp() {
    assertThat(Mpi.SHARED_MEMORY.run(2, DOCTOR).assertStatus(0).out())
        .containsPattern("ok +commprobe: version \\d")
        .containsPattern("ok +libmpi: Open MPI v\\d.* in /.*libmpi")
        .containsPattern("ok +binding: bound to one core, CPU \\d")
        .containsOnlyOnce("2 ranks found each other")
        .contains("ok    local latency")
        .doesNotContain("FAIL", "shared memory"); // an RDMA adapter's loopback is as fast
  }

  @Test
  void showsTheLibraryVersionAndMissingBindingWithoutALauncher() {
    assertThat(Shell.run(Map.of(), DOCTOR).assertStatus(0).out())
        .containsPattern("ok +libmpi: \\D+\\d+\\.\\d")
        .contains("note  launcher: one rank only", "note  binding: not bound", "--bind-to core");
  }

  @Test
  void failsWithoutSharedMemory() {
    assertThat(Mpi.TCP.run(2, DOCTOR).assertStatus(3).out())
        .containsOnlyOnce("FAIL")
        .contains("FAIL  shared memory: not in use: ranks 0 and 1", "--mca btl");
  }

  @Test
  void failsOnASharedCoreAndDoesNotCheckSharedMemory() {
    assertThat(Mpi.SHARED_MEMORY.run(2, "taskset", "-c", "0", DOCTOR).assertStatus(3).out())
        .contains("FAIL  binding: ranks 0 and 1 share a core")
        .doesNotContain("shared memory");
  }

  // The job sees a cgroup tree of its own, in a private mount namespace.
  @Test
  void namesACpuQuota() {
    Shell.requireComponent(
        Shell.run(Map.of(), List.of("unshare", "--mount", "true")).status() == 0,
        "the right to make mount namespaces");
    String setUp =
        "mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && ln -s . cpu"
            + " && echo 100000 100000 >cpu.max && echo nr_throttled 3 >cpu.stat && exec \"$@\"";
    List<String> command =
        Shell.buildCommand(
            "unshare",
            "--mount",
            "sh",
            "-c",
            setUp,
            "sh",
            Mpi.SHARED_MEMORY.getLauncher(2),
            DOCTOR);

    assertThat(Shell.run(Map.of(), command).assertStatus(3).out())
        .contains("FAIL  CPU quota", "a quota of 1.0 cores", "2 ranks");
  }

  @Test
  void failsIfUcxHandlesSigsegv() {
    assertThat(Mpi.UCX.run(2, "env", "UCX_ERROR_SIGNALS=SEGV", DOCTOR).assertStatus(3).out())
        .contains("FAIL  signal handlers", "libjsig");
  }

  @Test
  void doesNotAttributeAFailedMeasurementToTheLibrary() {
    Shell.Exit exit = Mpi.SHARED_MEMORY.run(1, DOCTOR, ":", "-n", 1, DOCTOR, "--timeout", 50);

    assertThat(exit.assertStatus(3).out())
        .contains("FAIL  measurement")
        .doesNotContain("FAIL  libmpi");
  }
}
