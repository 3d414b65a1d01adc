package io.commprobe.launch;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The MPI libraries and transports that tests run on. */
public enum Mpi {
  SHARED_MEMORY("Open MPI"),
  TCP(
      "Open MPI",
      "--mca",
      "pml",
      "ob1",
      "--mca",
      "btl",
      "self,tcp",
      "--mca",
      "btl_tcp_if_include",
      "lo"),
  UCX(
      "Open MPI",
      "--mca",
      "pml",
      "ucx",
      "--mca",
      "pml_ucx_tls",
      "any",
      "--mca",
      "pml_ucx_devices",
      "any"),
  MPICH("MPICH"),
  OPEN_MPI_5("Open MPI v5"),
  MPICH_5("MPICH 5"),
  STANDARD_ABI("standard ABI"),
  MVAPICH("MVAPICH"),
  INTEL_MPI("Intel(R) MPI"),
  LIBFABRIC("Open MPI"),
  MPICH_LIBFABRIC_SHM("MPICH 5"),
  UCC("Open MPI v5"),
  SLURM_PMIX("Open MPI"),
  SLURM_PMI2("MVAPICH");

  /** Part of the library's name in a result. */
  public final String library;

  private final List<String> flags;

  Mpi(String library, String... flags) {
    this.library = library;
    this.flags = List.of(flags);
  }

  /** Returns the command that launches ranks on this MPI. */
  public List<String> getLauncher(int ranks) {
    if (ordinal() >= MPICH.ordinal() && this != SLURM_PMIX) {
      Shell.locateComponent("jdk", "22"); // only the foreign path reaches these
    }
    return switch (this) {
      case MPICH -> Shell.buildCommand(Shell.findExecutable("mpiexec.mpich"), "-n", ranks);
      case OPEN_MPI_5 ->
          Shell.buildCommand(
              locateCondaFile("openmpi5/bin/mpirun"), "--oversubscribe", "-n", ranks);
      case MPICH_5 -> Shell.buildCommand(locateCondaFile("mpich5/bin/mpiexec"), "-n", ranks);
      case STANDARD_ABI ->
          Shell.buildCommand(
              MPICH_5.getLauncher(ranks),
              "-genv",
              "COMMPROBE_LIBMPI",
              locateCondaFile("mpich5/lib/libmpi_abi.so.1"));
      case MVAPICH -> Shell.buildCommand(locateCondaFile("mvapich/bin/mpiexec"), "-n", ranks);
      case INTEL_MPI -> Shell.buildCommand(locateCondaFile("impi/bin/mpiexec"), "-n", ranks);
      case LIBFABRIC ->
          addOptions(
              SHARED_MEMORY,
              ranks,
              "--mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include tcp;ofi_rxm");
      case MPICH_LIBFABRIC_SHM ->
          addOptions(MPICH_5, ranks, "-genv MPIR_CVAR_CH4_NETMOD ofi -genv FI_PROVIDER shm");
      case UCC ->
          addOptions(OPEN_MPI_5, ranks, "--mca coll_ucc_enable 1 --mca coll_ucc_priority 100");
      case SLURM_PMIX -> getSlurmLauncher("pmix", ranks);
      case SLURM_PMI2 ->
          Shell.buildCommand(
              "env",
              "PATH=" + locateCondaFile("mvapich/bin") + ":" + System.getenv("PATH"),
              getSlurmLauncher("pmi2", ranks));
      default ->
          Shell.buildCommand(
              Shell.findExecutable("mpirun.openmpi", "mpirun"),
              "--oversubscribe",
              flags,
              "-n",
              ranks);
    };
  }

  private static List<String> addOptions(Mpi base, int ranks, String options) {
    assumeTrue(Boolean.getBoolean("allMpi"), "scripts/test --all-mpi adds libfabric and UCC");
    return Shell.buildCommand(base.getLauncher(ranks), List.of(options.split(" ")));
  }

  public Shell.Exit run(int ranks, Object... program) {
    return Shell.run(Map.of(), Shell.buildCommand(getLauncher(ranks), Shell.buildCommand(program)));
  }

  /** Compiles init_wrapper.c against the system's Open MPI, and returns the library. */
  public static Path buildWrapperLibrary(Path directory) {
    Shell.locateComponent("jdk", "22");
    Path library = directory.resolve("libwrapper.so");
    Path source = Shell.ROOT.resolve("probe-mpi/src/test/c/init_wrapper.c");
    String compiler = Shell.findExecutable("mpicc.openmpi", "mpicc");
    Shell.run(Map.of(), Shell.buildCommand(compiler, "-shared", "-fPIC", "-o", library, source))
        .assertStatus(0);
    return library;
  }

  /** Runs a program over test hosts with known link rates. */
  public static Shell.Exit runOnTestHosts(String options, Object... program) {
    Shell.findExecutable("tc");
    Shell.findExecutable("mpirun.openmpi", "mpirun");
    Shell.requireComponent(
        Shell.run(Map.of(), List.of("unshare", "--net", "--mount", "true")).status() == 0,
        "the right to make network namespaces");
    return Shell.run(
        Map.of(),
        Shell.buildCommand(
            Shell.getScriptPath("testnet"),
            List.of(options.split(" ")),
            "--",
            Shell.buildCommand(program)));
  }

  /** Runs two ranks on a temporary Slurm, with this {@code --mpi} plug-in. */
  public static Shell.Exit runOnSlurm(String plugin, Object... program) {
    return Shell.run(
        Map.of(), Shell.buildCommand(getSlurmLauncher(plugin, 2), Shell.buildCommand(program)));
  }

  private static List<String> getSlurmLauncher(String plugin, int ranks) {
    assumeTrue(Boolean.getBoolean("allMpi"), "scripts/test --all-mpi adds Slurm");
    Shell.findExecutable("srun");
    return Shell.buildCommand(
        Shell.getScriptPath("lib/srun"), "--overcommit", "--mpi=" + plugin, "-n", ranks);
  }

  /** Returns a file of the conda-forge builds that scripts/setup installs. */
  public static Path locateCondaFile(String file) {
    assumeTrue(
        Boolean.getBoolean("allMpi") || !(file.startsWith("mvapich") || file.startsWith("impi")),
        "scripts/test --all-mpi adds MVAPICH and Intel MPI");
    assumeTrue(Boolean.getBoolean("conda"), "scripts/test --conda adds the conda-forge builds");
    Path path = Path.of(Shell.locateComponent("cache"), file);
    Shell.requireComponent(Files.exists(path), file);
    return path;
  }
}
