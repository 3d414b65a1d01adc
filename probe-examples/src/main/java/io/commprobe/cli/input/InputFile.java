package io.commprobe.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.internal.util.FileErrors;
import io.commprobe.report.Results;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads the input file of a command, and detects its format from its content. */
public final class InputFile {
  private static final int MAX_TABLE_BYTES = 16 << 20;

  private static final Pattern JSON = Pattern.compile("\uFEFF?\\s*+\\{\\s*+(\"|}|$)");

  private InputFile() {}

  /** Returns whether a file that starts with this text is a saved result. */
  static boolean isJson(String start) {
    return JSON.matcher(start).lookingAt();
  }

  /** Like {@link #read(Path, String, Consumer)}, with no selector and without notes. */
  public static Result read(Path file) {
    return read(file, "", note -> {});
  }

  /**
   * Returns the result in a file or a pipe, or throws {@code BAD_INPUT}.
   *
   * @param selector words that the name of a log's table must have; empty for any table
   * @param notes receives what the user should know about how a log was read
   */
  public static Result read(Path file, String selector, Consumer<String> notes) {
    return readFile(
        file,
        selector,
        log -> log.readPreferred(note -> notes.accept(file + ": " + note)),
        saved -> saved);
  }

  /** Returns every run that {@code selector} matches, or throws if one of them cannot be read. */
  public static List<Run> readRuns(Path file, String selector) {
    return readFile(
        file, selector, RunCombiner::readAllRuns, saved -> List.of(new Run("", "", 1, saved)));
  }

  private static <T> T readFile(
      Path file, String selector, Function<RunCombiner, T> fromLog, Function<Result, T> fromJson) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(MAX_TABLE_BYTES + 1);
      String text = new String(start, UTF_8);
      if (!isJson(text)) {
        if (start.length > MAX_TABLE_BYTES) {
          throw Line.createFileError("it is not a saved result, and a table may be at most 16 MiB");
        }
        if (text.isBlank()) {
          throw Line.createFileError("it is empty");
        }
        return fromLog.apply(new RunCombiner(TableReader.readTables(text), selector));
      }
      if (!Files.isRegularFile(file)) {
        InputStream whole = new SequenceInputStream(new ByteArrayInputStream(start), in);
        return fromJson.apply(Results.read(new InputStreamReader(whole, UTF_8.newDecoder())));
      }
    } catch (IOException | ProbeException e) {
      throw FileErrors.createReadError(file, e);
    }
    return fromJson.apply(Results.load(file));
  }
}
