package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher script under the settings and limits of a user's shell. */
class LauncherIT {
  private static final String LAUNCHER = Shell.getScriptPath("commprobe");
  private static final String HEAP_LIMIT = "-XX:MaxHeapSize=536870912 ";

  private static Shell.Exit runAfter(String setUp, String arguments) {
    return Shell.run(Map.of(), List.of("bash", "-c", setUp + "; \"$0\" " + arguments, LAUNCHER));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "export JAVA_TOOL_OPTIONS=-XX:+UseG1GC",
        "export JDK_JAVA_OPTIONS='-XX:+UseParallelGC -Xms600m'",
        "export _JAVA_OPTIONS=-XX:+UseZGC"
      })
  void acceptsTheUsersJvmOptions(String setUp) {
    assertThat(runAfter(setUp, "--version").assertStatus(0).out()).startsWith("commprobe ");
  }

  @Test
  void runsUnderAnAddressSpaceLimit() {
    String command = "ulimit -v 4000000; \"$0\" report --help && exec \"$@\" \"$0\" latency";

    Shell.run(
            Map.of(),
            Shell.buildCommand("bash", "-c", command, LAUNCHER, Mpi.SHARED_MEMORY.getLauncher(2)))
        .assertStatus(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"export JAVA_TOOL_OPTIONS=-XX:+NoSuchOption", "ulimit -v 200000"})
  void aJvmThatCannotStartIsAFailedRun(String setUp) {
    Shell.Exit exit = runAfter(setUp, "compare a b").assertStatus(3);

    assertThat(exit.out()).isEmpty();
    assertThat(exit.err()).contains("java cannot start");
  }

  @ParameterizedTest
  @CsvSource({
    "PMI_RANK=0 PMI_SIZE=64, links, true",
    "PMI_RANK=5 PMI_SIZE=4096, links, true",
    "PMI_RANK=0 PMI_SIZE=4096, links, false",
    "PMI_RANK=1, exchange --buffer java_array, false",
    "JAVA_TOOL_OPTIONS=-Xmx1g, sweep, false",
    "A=1, compare, false"
  })
  void limitsTheHeapToWhatTheCommandNeeds(String variables, String command, boolean limited) {
    String setUp = "export JDK_JAVA_OPTIONS=-XX:+PrintCommandLineFlags " + variables;

    assertThat(runAfter(setUp, command + " --help").out().contains(HEAP_LIMIT)).isEqualTo(limited);
  }

  // RHEL 7 has bash 4.2: no assignment to a negative index, name references or ${name@operator}.
  @ParameterizedTest
  @ValueSource(strings = {"commprobe", "run", "build-class-cache", "lib/java.bash"})
  void usesNoSyntaxNewerThanBash42(String script) throws IOException {
    assertThat(Files.readString(Path.of(Shell.getScriptPath(script))))
        .doesNotContainPattern("\\[-\\d+]\\+?=|(local|declare) -n|wait -n|\\w@[A-Za-z]}|EPOCH");
  }

  @Test
  void namesThePeerOfABlockedSendAndExits(@TempDir Path directory) {
    List<String> command =
        Shell.buildCommand(
            LAUNCHER, "latency", "--timeout", 2, "--libmpi", Mpi.buildWrapperLibrary(directory));

    Shell.Exit exit =
        Mpi.LIBFABRIC.run(1, command, ":", "-n", 1, "env", "WRAPPER_HANGS=1", command);

    assertThat(exit.assertStatus(3).err()).contains("no answer from rank 1", "first MPI_Isend");
  }
}
