package io.commprobe.cli;

import java.io.File;
import java.util.Arrays;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints the jars of this process that an application also needs. */
@Command(name = "classpath", description = "Print the class path that an application needs.")
final class ClasspathCommand implements Runnable {
  private static final String COMMAND_LINE_JARS =
      "(probe-examples|probe-foreign|picocli|commons-|micrometer-|HdrHistogram|LatencyUtils).*";

  @Spec CommandSpec command;

  @Override
  public void run() {
    String jars =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(jar -> !new File(jar).getName().matches(COMMAND_LINE_JARS))
            .collect(Collectors.joining(File.pathSeparator));
    command.commandLine().getOut().println(jars);
  }
}
