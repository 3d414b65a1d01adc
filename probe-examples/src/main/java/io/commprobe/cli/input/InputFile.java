package io.commprobe.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.internal.util.FileErrors;
import io.commprobe.report.Results;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Reads the input file of a command, which may be a pipe, and detects its format from its content.
 */
public final class InputFile {
  private static final int MAX_LOG_BYTES = 16 << 20;
  private static final int JSON_LOOKAHEAD_BYTES = 4096;
  private static final Pattern JSON = Pattern.compile("\uFEFF?\\s*+\\{\\s*+(\"|}|$)");

  private interface TextParser<T> {
    T parseText(InputStream in) throws IOException;
  }

  private InputFile() {}

  /** Like {@link #read(Path, String, Consumer)}, with no selector and without notes. */
  public static Result read(Path file) {
    return read(file, "", note -> {});
  }

  /**
   * Returns a saved result or the preferred table of a log, or throws {@code BAD_INPUT}.
   *
   * @param selector words that the name of a log's table must have; empty for any table
   * @param notes receives what the user should know about how a log was read
   */
  public static Result read(Path file, String selector, Consumer<String> notes) {
    Consumer<String> fileNotes = note -> notes.accept(file + ": " + note);
    return readFile(file, in -> readLog(in, selector).readPreferred(fileNotes), saved -> saved);
  }

  /** Returns every run that {@code selector} matches, or throws if one of them cannot be read. */
  public static List<Run> readRuns(Path file, String selector) {
    return readFile(
        file,
        in -> readLog(in, selector).readAllRuns(),
        saved -> List.of(new Run("", "", 1, saved)));
  }

  /**
   * Returns a saved result or the {@link PairTable.Links} of a table, or throws {@code BAD_INPUT}.
   */
  public static Result readLinks(Path file) {
    String name = String.valueOf(file.getFileName());
    return readFile(file, in -> PairTable.readLinks(name, decodeText(in)), saved -> saved);
  }

  private static <T> T readFile(Path file, TextParser<T> parser, Function<Result, T> fromSaved) {
    try (PushbackInputStream in =
        new PushbackInputStream(Files.newInputStream(file), JSON_LOOKAHEAD_BYTES)) {
      byte[] start = in.readNBytes(JSON_LOOKAHEAD_BYTES);
      in.unread(start);
      String text = new String(start, UTF_8);
      if (text.isBlank() && start.length < JSON_LOOKAHEAD_BYTES) {
        throw Line.createFileError("it is empty");
      }
      if (!JSON.matcher(text).lookingAt()) {
        return parser.parseText(in);
      }
      if (!Files.isRegularFile(file)) {
        return fromSaved.apply(Results.read(decodeText(in)));
      }
    } catch (IOException | ProbeException e) {
      throw FileErrors.createReadError(file, e);
    }
    return fromSaved.apply(Results.load(file));
  }

  private static Reader decodeText(InputStream in) {
    return new InputStreamReader(in, UTF_8.newDecoder());
  }

  // Other programs' output in a log need not be UTF-8.
  private static RunCombiner readLog(InputStream in, String selector) throws IOException {
    byte[] bytes = in.readNBytes(MAX_LOG_BYTES + 1);
    if (bytes.length > MAX_LOG_BYTES) {
      throw Line.createFileError("it is not a saved result, and a table may be at most 16 MiB");
    }
    return new RunCombiner(TableReader.readTables(new String(bytes, UTF_8)), selector);
  }
}
