package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.SweepResult;
import io.commprobe.launch.Mpi;
import io.commprobe.launch.Shell;
import io.commprobe.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The archive, unpacked read-only outside the checkout, and the launcher's class cache. */
class DistributionIT {
  private static final String VERSION = System.getProperty("project.version");
  private static final Path TARGET = Shell.ROOT.resolve("probe-examples/target");

  @TempDir static Path directory;
  private static Path prefix;
  private static Path launcher;

  @BeforeAll
  static void unpackArchive() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    Path parent = Files.createDirectory(directory.resolve("shared apps"));
    runCommand("tar", "-xzf", TARGET.resolve("commprobe-" + VERSION + ".tar.gz"), "-C", parent);
    prefix = parent.resolve("commprobe-" + VERSION);
    launcher = prefix.resolve("bin/commprobe");
    runCommand("chmod", "-R", "a-w", prefix);
  }

  @AfterAll
  static void allowDeletion() {
    runCommand("chmod", "-R", "u+w", prefix);
  }

  private static Shell.Exit runCommand(Object... command) {
    return Shell.run(Map.of(), Shell.buildCommand(command)).assertStatus(0);
  }

  /** Returns the prefix of a command that runs with no privileges and no home directory. */
  private static List<String> createUnprivilegedPrefix() {
    boolean root = System.getProperty("user.name").equals("root");
    return Shell.buildCommand(
        root ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") : List.of(),
        List.of("env", "-i", "PATH=/usr/local/bin:/usr/bin:/bin", "HOME=/nonexistent"));
  }

  @Test
  void anUnprivilegedUserWithNoHomeDirectoryRunsASweep() throws IOException {
    Path results = Files.createDirectory(directory.resolve("results"));
    Files.setPosixFilePermissions(results, PosixFilePermissions.fromString("rwxrwxrwx"));
    Path link = Files.createSymbolicLink(directory.resolve("commprobe"), launcher);

    Shell.Exit exit =
        runCommand(
            createUnprivilegedPrefix(),
            "COMMPROBE_JAVA_HOME=" + Shell.locateComponent("jdk", "22"),
            Mpi.SHARED_MEMORY.getLauncher(2),
            List.of(link, "sweep", "--sizes", "1KiB..8KiB", "--no-separate-buffers"),
            List.of("--output", results.resolve("a.json"), "--output", results.resolve("a.csv")));

    SweepResult sweep = Results.load(results.resolve("a.json"), SweepResult.class);
    assertThat(sweep.measurements()).extracting("bytes").containsExactly(1024, 2048, 4096, 8192);
    assertThat(sweep.conditions().options().separateBuffers()).isFalse();
    assertThat(results.resolve("a.csv")).content().contains("\n8192,");
    assertThat(exit.out()).startsWith("Sweep of 4 sizes");
    assertThat(exit.err()).isEmpty();
  }

  @Test
  void theVersionIsTheBuilds() {
    assertThat(runCommand(launcher, "--version").out())
        .startsWith("commprobe " + VERSION + "\nJava ");
    assertThat(prefix.resolve("share/modulefiles/commprobe/" + VERSION))
        .content()
        .startsWith("#%Module");
    assertThat(prefix.resolve("LICENSE")).content().contains("Apache License");
  }

  @Test
  void everyJarIsReadableByAllAndHasItsLicenceListed() throws IOException {
    String licences = Files.readString(prefix.resolve("THIRD-PARTY.md"));
    try (Stream<Path> files = Files.list(prefix.resolve("lib"))) {
      assertThat(files.map(jar -> jar.getFileName().toString().replace(".jar", "")))
          .contains("probe-api", "probe-mpi", "picocli")
          .allMatch(name -> name.startsWith("probe-") || licences.contains("`" + name + "`"));
    }
    for (String module : List.of("probe-api", "probe-mpi")) {
      Path jar = Shell.ROOT.resolve(module + "/target/" + module + "-" + VERSION + ".jar");
      assertThat(Files.getPosixFilePermissions(jar)).contains(PosixFilePermission.OTHERS_READ);
    }
  }

  @Test
  void bashCompletesEveryCommandAndItsOptions() {
    Map<String, CommandLine> commands = Main.createParser(Main.COMMANDS).getSubcommands();
    assertThat(completeLine("commprobe ''")).containsAll(commands.keySet());
    commands.forEach(
        (name, command) ->
            assertThat(completeLine("commprobe " + name + " --"))
                .containsAll(
                    command.getCommandSpec().options().stream()
                        .filter(option -> !option.hidden())
                        .map(option -> option.longestName())
                        .toList()));
  }

  private static List<String> completeLine(String line) {
    String script =
        "source \"$0\"; COMP_WORDS=(%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_LINE=${COMP_WORDS[*]};"
            + " _complete_commprobe; printf '%%s\\n' \"${COMPREPLY[@]}\"";
    Path file = prefix.resolve("share/bash-completion/completions/commprobe");
    return runCommand("bash", "-c", script.formatted(line), file).out().lines().toList();
  }

  @Test
  void aStaleOrCorruptedClassCacheIsIgnored() throws IOException {
    Shell.findExecutable("mpirun.openmpi", "mpirun"); // the build's training run needs it
    Path checkout = Files.createDirectories(directory.resolve("checkout/probe-examples/target"));
    runCommand("cp", "-a", TARGET.resolve("lib"), checkout);
    runCommand("cp", "-a", Shell.ROOT.resolve("scripts"), directory.resolve("checkout"));
    Path copy = directory.resolve("checkout/scripts/commprobe");
    Path cache;
    try (Stream<Path> files = Files.list(checkout.resolve("lib/class-cache"))) {
      cache = files.findFirst().orElseThrow();
    }
    Shell.Exit expected = runCommand(Shell.getScriptPath("commprobe"), "--version");
    assertThat(findMainClassSource(Shell.getScriptPath("commprobe")))
        .contains("shared objects file");

    Files.setLastModifiedTime(checkout.resolve("lib/probe-api.jar"), FileTime.from(Instant.now()));
    assertThat(findMainClassSource(copy)).contains("probe-examples.jar");

    byte[] bytes = Files.readAllBytes(cache);
    for (int length : new int[] {bytes.length / 2, 10, 0}) {
      Files.write(cache, Arrays.copyOf(bytes, length));
      assertThat(runCommand(copy, "--version")).isEqualTo(expected);
    }
  }

  // _JAVA_OPTIONS is applied after the launcher's options, which disable logging.
  private static String findMainClassSource(Object commprobe) {
    return runCommand("env", "_JAVA_OPTIONS=-Xlog:class+load", commprobe, "--version")
        .out()
        .lines()
        .filter(line -> line.contains(" io.commprobe.cli.Main source:"))
        .findFirst()
        .orElseThrow();
  }
}
