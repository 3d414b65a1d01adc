package io.commprobe.mpi.internal;

import io.commprobe.internal.util.ProcFs;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the libmpi that is in this process, or the one that it should load. */
public final class LibraryLocator {
  private static final String STANDARD_ABI = "libmpi_abi.so.1";
  private static final List<String> OPEN_MPI = List.of("libmpi.so.40", "libmpi.40.dylib");
  private static final List<String> MPICH =
      List.of(
          "libmpi.so.12", "libmpich.so.12", "libmpi.so.0", "libmpi_cray.so.12", "libmpi.12.dylib");

  private LibraryLocator() {}

  /** Returns the libmpi that is already in this process, whatever its file is called. */
  public static Optional<String> findLoadedLibrary() {
    if (!Platform.CURRENT.supportsForeignCalls()) {
      return findMappedLibrary("libmpi");
    }
    // A standard-ABI library may wrap a native one, and then it is the one the application calls.
    String javaHome = System.getProperty("java.home") + "/";
    Optional<String> found = Optional.empty();
    for (String file : listMappedLibraries()) {
      if (file.contains("/libmpi_abi.")) {
        return Optional.of(file);
      }
      if (found.isEmpty() && !file.startsWith(javaHome)) {
        found = Libc.findFile(Libc.findSymbol(file, "PMPI_Init"));
      }
    }
    return found;
  }

  /** Returns the file of the loaded library {@code name}, such as "libucs". */
  static Optional<String> findMappedLibrary(String name) {
    for (String file : listMappedLibraries()) {
      if (file.contains("/" + name + ".so")) {
        return Optional.of(file);
      }
    }
    return Optional.empty();
  }

  private static List<String> listMappedLibraries() {
    Set<String> files = new LinkedHashSet<>();
    String maps = ProcFs.readFile("/proc/self/maps");
    for (int index = maps.indexOf(" r-xp "); index >= 0; index = maps.indexOf(" r-xp ", index)) {
      int end = maps.indexOf('\n', index);
      String line = maps.substring(index, end);
      if (line.contains(".so") && line.contains("/")) {
        files.add(line.substring(line.indexOf('/')).replace(" (deleted)", ""));
      }
      index = end;
    }
    return new ArrayList<>(files);
  }

  /** Returns whether no libmpi is loaded yet, and the one to load is of the MPICH family. */
  static boolean isMpichSelected() {
    return findLoadedLibrary().isEmpty()
        && MPICH.contains(new File(listCandidates().get(0)).getName());
  }

  /** Returns the libraries to try, in order. */
  static List<String> listCandidates() {
    return listCandidates(System.getenv(), LauncherEnvironment.findLauncherExecutable());
  }

  /**
   * An MPI library's own launcher decides the family. A resource manager does not, since PMI and
   * PMIx serve every family, so there the user's PATH and LD_LIBRARY_PATH decide. A library that
   * they select is the only candidate: if it fails to load, another must not be measured instead.
   */
  static List<String> listCandidates(Map<String, String> environment, Optional<File> launcher) {
    Optional<File> tool = launcher.isPresent() ? launcher : findOnPath(environment);
    boolean mpich = tool.isPresent() && isHydra(tool.get());
    List<String> names = new ArrayList<>();
    if (environment.containsKey("OMPI_COMM_WORLD_SIZE")) {
      names.addAll(OPEN_MPI);
    } else if (environment.containsKey("MPI_LOCALNRANKS") || (mpich && launcher.isPresent())) {
      names.addAll(MPICH);
    } else {
      names.addAll(mpich ? MPICH : OPEN_MPI);
      names.addAll(mpich ? OPEN_MPI : MPICH);
    }
    names.add(STANDARD_ABI);
    for (String directory : listDirectories(environment, tool, launcher.isPresent())) {
      for (String name : names) {
        File file = new File(directory, name);
        if (file.exists()) {
          return List.of(file.getPath());
        }
      }
    }
    return names;
  }

  private static List<String> listDirectories(
      Map<String, String> environment, Optional<File> tool, boolean toolIsLauncher) {
    // Open MPI 5's mpirun names its own libraries, since it runs a prterun that may be elsewhere.
    List<String> directories = splitSearchPath(environment, "OMPI_LIBDIR_LOC");
    addLibraryDirectories(directories, tool, toolIsLauncher);
    directories.addAll(splitSearchPath(environment, "LD_LIBRARY_PATH"));
    // Hydra and PRRTE can be packages of their own. The system's launcher has the system's MPI.
    if (toolIsLauncher && !tool.orElseThrow().getPath().startsWith("/usr/bin/")) {
      addLibraryDirectories(directories, findOnPath(environment), false);
    }
    return directories;
  }

  private static void addLibraryDirectories(
      List<String> directories, Optional<File> tool, boolean includesUsr) {
    File prefix = tool.isPresent() ? tool.get().getParentFile().getParentFile() : null;
    if (prefix != null && (includesUsr || !prefix.getPath().equals("/usr"))) {
      for (String subdirectory : List.of("lib", "lib64", "lib/release")) {
        directories.add(new File(prefix, subdirectory).getPath());
      }
    }
  }

  private static boolean isHydra(File launcher) {
    return launcher.getName().contains("hydra") || launcher.getName().contains("mpich");
  }

  /** Returns the first MPI launcher or compiler wrapper on PATH, with symbolic links resolved. */
  private static Optional<File> findOnPath(Map<String, String> environment) {
    for (String directory : splitSearchPath(environment, "PATH")) {
      for (String name : List.of("mpiexec", "mpirun", "mpicc")) {
        File file = new File(directory, name);
        if (file.canExecute()) {
          try {
            return Optional.of(file.getCanonicalFile());
          } catch (IOException unresolvable) {
            return Optional.of(file.getAbsoluteFile());
          }
        }
      }
    }
    return Optional.empty();
  }

  private static List<String> splitSearchPath(Map<String, String> environment, String variable) {
    List<String> directories = new ArrayList<>();
    for (String directory : environment.getOrDefault(variable, "").split(File.pathSeparator, -1)) {
      if (!directory.isEmpty()) {
        directories.add(directory);
      }
    }
    return directories;
  }
}
