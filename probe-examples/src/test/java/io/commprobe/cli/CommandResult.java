package io.commprobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.commprobe.Result;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;

/** What one run of the command line, inside this JVM, returned and printed. */
record CommandResult(int status, String out, String err) {
  private static final ThreadLocal<Consumer<Output>> ACTION = new ThreadLocal<>();

  /** A command that does what the test says with its output options. */
  @Command(name = "scripted")
  static final class Scripted implements Runnable {
    @Mixin Output output;

    @Override
    public void run() {
      ACTION.get().accept(output);
    }
  }

  static CommandResult of(Object... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(out, err, Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
    return new CommandResult(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  static CommandResult runPrinting(Result result, String... args) {
    return runScripted(output -> output.writeResult(result), args);
  }

  static CommandResult runScripted(Consumer<Output> action, String... args) {
    return runScripted(action, Ansi.OFF, new ByteArrayOutputStream(), args);
  }

  static CommandResult runScripted(
      Consumer<Output> action, Ansi ansi, OutputStream out, String... args) {
    ACTION.set(action);
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    String[] line = Stream.concat(Stream.of("scripted"), Stream.of(args)).toArray(String[]::new);
    int status = Main.run(List.of(Scripted.class), ansi, out, err, line);
    String printed = out instanceof ByteArrayOutputStream bytes ? bytes.toString(UTF_8) : "";
    return new CommandResult(status, printed, err.toString(UTF_8));
  }

  /** Returns standard output with each run of spaces as one. */
  String words() {
    return out.replaceAll(" +", " ");
  }
}
