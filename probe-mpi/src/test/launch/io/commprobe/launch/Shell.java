package io.commprobe.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs programs, each within a time limit. */
public final class Shell {
  public static final Path ROOT = Path.of(System.getProperty("root.dir"));
  private static final int LIMIT_SECONDS = 120;

  /** How a program ended. */
  public record Exit(int status, String out, String err) {
    public Exit assertStatus(int expected) {
      assertThat(status).as("exit status; output:%n%s%n%s", out, err).isEqualTo(expected);
      return this;
    }
  }

  private Shell() {}

  public static String getScriptPath(String name) {
    return ROOT.resolve("scripts").resolve(name).toString();
  }

  /** Skips the test if a component is missing, except in CI, which must have everything. */
  public static void requireComponent(boolean present, String component) {
    String reason = component + " is missing; run scripts/setup --tests --conda";
    assertThat(present || !Boolean.parseBoolean(System.getenv("CI"))).as(reason).isTrue();
    assumeTrue(present, reason);
  }

  public static String locateComponent(String... what) {
    Exit found = run(Map.of(), buildCommand(getScriptPath("lib/locate"), List.of(what)));
    requireComponent(found.status() == 0, String.join(" ", what));
    return found.out().strip();
  }

  public static String findExecutable(String... names) {
    for (String name : names) {
      for (String directory : System.getenv("PATH").split(File.pathSeparator)) {
        if (new File(directory, name).canExecute()) {
          return new File(directory, name).getPath();
        }
      }
    }
    requireComponent(false, names[0]);
    throw new AssertionError();
  }

  /** Flattens arguments and lists of arguments into one command. */
  public static List<String> buildCommand(Object... parts) {
    return Stream.of(parts)
        .flatMap(part -> part instanceof List<?> list ? list.stream() : Stream.of(part))
        .map(String::valueOf)
        .toList();
  }

  public static Exit run(Map<String, String> environment, List<String> command) {
    try {
      Path out = Files.createTempFile("commprobe", ".out");
      Path err = Files.createTempFile("commprobe", ".err");
      try {
        ProcessBuilder builder = new ProcessBuilder(command).directory(out.getParent().toFile());
        builder.environment().put("OMPI_ALLOW_RUN_AS_ROOT", "1");
        builder.environment().put("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
        builder.environment().putAll(environment);
        Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        process.getOutputStream().close();
        boolean ended = process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS);
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        Exit exit = new Exit(process.waitFor(), Files.readString(out), Files.readString(err));
        assertThat(ended).as("%s ended in time: %s", command, exit).isTrue();
        return exit;
      } finally {
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
