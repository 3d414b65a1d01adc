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
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads the input file of a command, and detects its format from its content. */
public final class InputFile {
  /** A larger file can only be a saved result, which is read without notes. */
  public static final int MAX_TABLE_BYTES = 16 << 20;

  private static final Pattern JSON = Pattern.compile("\uFEFF?\\s*+\\{\\s*+(\"|}|$)");

  private InputFile() {}

  /** Returns whether a file that starts with this text is a saved result. */
  static boolean isJson(String start) {
    return JSON.matcher(start).lookingAt();
  }

  /** Like {@link #read(Path, Consumer)}, but discards the notes. */
  public static Result read(Path file) {
    return read(file, note -> {});
  }

  /**
   * Returns the result in a file or a pipe, or throws {@code BAD_INPUT}.
   *
   * @param notes receives what the user should know about how a log was read
   */
  public static Result read(Path file, Consumer<String> notes) {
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
        return TableReader.read(text, note -> notes.accept(file + ": " + note));
      }
      if (!Files.isRegularFile(file)) {
        InputStream whole = new SequenceInputStream(new ByteArrayInputStream(start), in);
        return Results.read(new InputStreamReader(whole, UTF_8.newDecoder()));
      }
    } catch (IOException | ProbeException e) {
      throw FileErrors.createReadError(file, e);
    }
    return Results.load(file);
  }
}
