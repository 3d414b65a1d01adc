package io.commprobe.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Prints a file's result in any format. */
@Command(
    name = "report",
    description = "Show a saved result or another tool's table, in any format.")
final class ReportCommand implements Runnable {
  @Parameters(paramLabel = "FILE", description = "A saved result, or a table that fit reads.")
  Path file;

  @Mixin InputOptions input;
  @Mixin Output output;

  @Override
  public void run() {
    output.checkWritable();
    output.writeResult(input.readResult(file));
  }
}
