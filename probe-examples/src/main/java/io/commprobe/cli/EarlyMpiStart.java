package io.commprobe.cli;

import io.commprobe.mpi.MpiOptions;
import io.commprobe.mpi.internal.Connector;
import io.commprobe.mpi.internal.LauncherEnvironment;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Starts MPI while another thread parses the command line. Parsing takes a cold JVM 0.1 s, and
 * MPI_Init is mostly idle for longer.
 */
final class EarlyMpiStart {
  private static final List<String> COMMAND_NAMES =
      List.of("latency", "sweep", "links", "collective", "exchange", "load", "place");

  /** These select another library, or need none. */
  private static final List<String> EXCLUDING_OPTIONS =
      List.of("--libmpi", "--bindings", "--help", "-h");

  private EarlyMpiStart() {}

  /** Returns whether a command line, if it is valid, starts MPI with the default options. */
  static boolean usesDefaultMpi(String... args) {
    for (String arg : args) {
      for (String option : EXCLUDING_OPTIONS) {
        if (arg.startsWith(option)) {
          return false;
        }
      }
    }
    return args.length > 0 && COMMAND_NAMES.contains(args[0]);
  }

  /** Returns the result of {@code parser}, or throws its unchecked exception. */
  static <T> T parseArguments(Callable<T> parser, String... args) {
    FutureTask<T> task = new FutureTask<>(parser);
    if (usesDefaultMpi(args) && LauncherEnvironment.getMinimumRankCount() > 1) {
      Connector.startMpiEarly(MpiOptions.defaults(), task);
    }
    task.run(); // does nothing if the other thread has begun it
    try {
      return task.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while parsing the command line", e);
    }
  }
}
