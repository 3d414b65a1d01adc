package io.commprobe.mpi.internal;

import io.commprobe.launch.Shell;
import java.util.List;

/**
 * The JVMs that ranks run in, which decide the path to MPI. They start with a plain environment.
 */
enum Jvm {
  FOREIGN("foreign", "22", "9999"),
  BINDINGS("bindings", "17", "21");

  final String path;
  private final String oldest;
  private final String newest;

  Jvm(String path, String oldest, String newest) {
    this.path = path;
    this.oldest = oldest;
    this.newest = newest;
  }

  /** Returns the command for a class of this package, named so that a build may leave it out. */
  List<String> buildCommand(String mainClass, Object... arguments) {
    boolean bindings = this == BINDINGS || mainClass.contains("OpenMpi");
    String jar = bindings ? Shell.locateComponent("mpi-jar") : "";
    return Shell.buildCommand(
        "env", // mpirun rewrites the arguments of a program called java
        Shell.locateComponent("jdk", oldest, newest) + "/bin/java",
        "--enable-native-access=ALL-UNNAMED",
        "-Xmx256m",
        "-XX:-UsePerfData",
        "-XX:MaxDirectMemorySize=200m",
        "-Djava.library.path=" + Shell.locateComponent("mpi-java-path"),
        "-cp",
        System.getProperty("java.class.path") + (bindings ? ":" + jar : ""),
        Jvm.class.getPackageName() + "." + mainClass,
        List.of(arguments));
  }
}
