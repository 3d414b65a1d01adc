package io.commprobe.report;

import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.internal.json.Envelope;
import io.commprobe.internal.json.SavedForms;
import io.commprobe.internal.util.AtomicFile;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.FileErrors;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Saves and loads results as versioned JSON. A loaded result equals the saved one, and a file opens
 * in every later release.
 */
public final class Results {
  // The largest link matrix takes 3.5 GiB.
  private static final long MAX_FILE_BYTES = 4L << 30;

  private Results() {}

  /**
   * Writes a file atomically: after a failure, the earlier content is still there.
   *
   * @throws ProbeException of kind {@code FAILED} if the file cannot be written
   */
  public static void save(Result result, Path file) {
    AtomicFile.write(file, out -> write(result, out));
  }

  /**
   * Reads a file of up to 4 GiB.
   *
   * @throws ProbeException of kind {@code BAD_INPUT} if the file cannot be read, or is truncated,
   *     corrupted, not a saved result or from a newer release
   */
  public static Result load(Path file) {
    try (Reader in = Files.newBufferedReader(file)) {
      if (Files.size(file) > MAX_FILE_BYTES) {
        throw Checks.createBadInput("a saved result", "at most 4 GiB", Files.size(file) + " bytes");
      }
      return read(in);
    } catch (IOException | ProbeException e) {
      throw FileErrors.createReadError(file, e);
    }
  }

  /** Reads a file like {@link #load(Path)}, and checks that it holds this kind of result. */
  public static <T extends Result> T load(Path file, Class<T> kind) {
    Result result = load(file);
    if (!kind.isInstance(result)) {
      throw Checks.createBadInput(
          "the result in " + file,
          "a " + kind.getSimpleName(),
          "a " + result.getClass().getSimpleName());
    }
    return kind.cast(result);
  }

  /** Writes the same JSON as {@link #save}, and leaves {@code out} open. */
  public static void write(Result result, Writer out) throws IOException {
    Envelope.write(
        result instanceof Comparison comparison
            ? new SavedForms.ComparisonInput(
                comparison.baselines(), comparison.current(), comparison.threshold())
            : result,
        out);
  }

  /**
   * Reads to the end of {@code in}, and leaves it open.
   *
   * @throws ProbeException of kind {@code BAD_INPUT} if the text is not a complete saved result
   */
  public static Result read(Reader in) throws IOException {
    Result result = Envelope.read(in);
    return result instanceof SavedForms.ComparisonInput input
        ? Comparison.of(input.baselines(), input.current(), input.threshold())
        : result;
  }
}
