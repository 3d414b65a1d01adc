package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.render.TextReportWriter;
import io.commprobe.internal.util.AtomicFile;
import java.nio.file.Path;

/**
 * A result as the plain text that the command line prints, for an application's log. The layout is
 * meant for people and may change between releases; programs should read {@link Results} JSON.
 */
public final class TextReport {
  private TextReport() {}

  /** Returns the report, without ANSI escape codes. Every line ends with a line feed. */
  public static String of(Result result) {
    TextReportWriter writer = new TextReportWriter(false);
    ResultRenderer.renderResult(result, writer);
    return writer.text().toString();
  }

  /** Writes the report atomically, as {@link Results#save} does. */
  public static void save(Result result, Path file) {
    AtomicFile.write(file, out -> out.write(of(result)));
  }
}
