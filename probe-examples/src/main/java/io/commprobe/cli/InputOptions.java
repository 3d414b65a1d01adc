package io.commprobe.cli;

import io.commprobe.Result;
import io.commprobe.cli.input.InputFile;
import io.commprobe.internal.util.Formats;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The option that selects among the tables of a benchmark log. */
final class InputOptions {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--table",
      paramLabel = "WORDS",
      description = "Read only a log's tables whose name has these words, such as 'allreduce 64'.")
  String selector = "";

  /** Reads a file, and prints the notes on how it was read. */
  Result readResult(Path file) {
    return InputFile.read(file, selector, this::printNote);
  }

  void printNote(String note) {
    command.commandLine().getErr().println("note: " + Formats.escapeControlCharacters(note));
  }
}
