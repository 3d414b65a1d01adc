package io.commprobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.group.Collective;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.Version;
import io.commprobe.mpi.internal.Connector;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExecutionException;
import picocli.CommandLine.Help;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The command line: dispatches to a command, and maps its failure to a message and exit status. */
@Command(
    name = "commprobe",
    description = "Measures latency and bandwidth between MPI ranks.",
    version = {
      "commprobe " + Version.CURRENT,
      "Java ${sys:java.runtime.version} (${sys:java.vendor}) in ${sys:java.home}"
    },
    synopsisSubcommandLabel = "COMMAND",
    exitCodeListHeading = "Exit status:%n",
    exitCodeList = {
      "0:success",
      "1:a bad link or a regression was found",
      "2:bad usage or input",
      "3:the run failed"
    })
public final class Main {
  static final int OK = 0;
  static final int FAULT_FOUND = 1;
  static final int BAD_INPUT = 2;
  static final int FAILED = 3;

  static final List<Class<?>> COMMANDS =
      List.of(
          LatencyCommand.class,
          SweepCommand.class,
          LinksCommand.class,
          DiagnoseCommand.class,
          CollectiveCommand.class,
          ExchangeCommand.class,
          LoadCommand.class,
          PlaceCommand.class,
          ScheduleCommand.class,
          FitCommand.class,
          ReportCommand.class,
          CompareCommand.class,
          DoctorCommand.class,
          ClasspathCommand.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the versions of commprobe and the JVM.")
  boolean version;

  private Main() {}

  /** Runs a command and exits with its status. */
  public static void main(String[] args) {
    // Otherwise picocli searches every jar for Groovy, and loads converters that no option needs.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    System.setProperty("picocli.disable.closures", "true");
    // System.out would hide a failed write.
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    exitProcess(run(COMMANDS, Help.Ansi.AUTO, out, System.err, args));
  }

  /**
   * Ends the process with {@code status}. It must be the last call of {@code main}: for status 0 it
   * returns, which is faster than System.exit on Java 21 and later.
   */
  static void exitProcess(int status) {
    Connector.setExitStatus(status);
    if (status != OK) {
      System.exit(status);
    }
  }

  /** Runs a command, without colour, and returns its exit status. */
  static int run(OutputStream out, OutputStream err, String... args) {
    return run(COMMANDS, Help.Ansi.OFF, out, err, args);
  }

  static int run(
      List<Class<?>> commands, Help.Ansi ansi, OutputStream out, OutputStream err, String... args) {
    PrintWriter results = new PrintWriter(new StandardOutput(out), false, UTF_8);
    PrintWriter errors = new PrintWriter(err, true, UTF_8);
    try {
      ParseResult parsed =
          EarlyMpiStart.parseArguments(
              () ->
                  createParser(commands, args)
                      .setColorScheme(Help.defaultColorScheme(ansi))
                      .setOut(results)
                      .setErr(errors)
                      .parseArgs(args),
              args);
      int status = new CommandLine.RunLast().execute(parsed);
      results.flush();
      return status;
    } catch (ExecutionException e) {
      return reportFailure(e.getCause() == null ? e : e.getCause(), errors);
    } catch (RuntimeException | Error e) {
      // Uncaught, these would exit with status 1, which means a bad link.
      return reportFailure(e, errors);
    }
  }

  // Reflecting on a command costs start-up time on every rank, so only the named one is added.
  static CommandLine createParser(List<Class<?>> commands, String... args) {
    List<Class<?>> selected = commands;
    for (Class<?> command : commands) {
      if (args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0])) {
        selected = List.of(command);
        break;
      }
    }
    CommandLine parser = new CommandLine(new Main());
    for (Class<?> command : selected) {
      parser.addSubcommand(command);
    }
    parser.registerConverter(Mode.class, Converters.createConstantParser(Mode.class));
    parser.registerConverter(Collective.class, Converters.createConstantParser(Collective.class));
    return parser.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
  }

  private static int reportFailure(Throwable failure, PrintWriter errors) {
    int status = FAILED;
    String message = failure.toString();
    if (failure instanceof ParameterException usage) {
      status = BAD_INPUT;
      String command = usage.getCommandLine().getCommandSpec().qualifiedName();
      message = usage.getMessage() + " (see " + command + " --help)";
    } else if (failure instanceof ProbeException probeFailure) {
      status = probeFailure.kind() == ProbeException.Kind.BAD_INPUT ? BAD_INPUT : FAILED;
      message = String.valueOf(probeFailure.getMessage());
    } else if (failure instanceof OutOfMemoryError) {
      message =
          "out of memory ("
              + failure.getMessage()
              + "); increase the heap with JAVA_TOOL_OPTIONS=-Xmx...";
    }
    if (!StandardOutput.isClosedPipe(failure)) {
      errors.println(
          "commprobe: "
              + Formats.escapeControlCharacters(message.strip().replaceAll("\\s*\n\\s*", " ")));
    }
    return status;
  }
}
