package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.internal.render.ReportWriter;
import io.commprobe.internal.render.TextReportWriter;
import io.commprobe.internal.util.AtomicFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A result as the plain text that the command line prints, for an application's log. The layout is
 * meant for people and may change between releases; programs should read {@link Results} JSON.
 */
public final class TextReport {
  private TextReport() {}

  /** Returns the report, without ANSI escape codes. Every line ends with a line feed. */
  public static String of(Result result) {
    return render(writer -> ComparisonRenderer.renderResult(result, writer));
  }

  /** Returns one report of several comparisons, by their names. */
  public static String ofComparisons(Map<String, Comparison> comparisons) {
    return render(writer -> ComparisonRenderer.renderParts(comparisons, writer));
  }

  private static String render(Consumer<ReportWriter> renderer) {
    TextReportWriter writer = new TextReportWriter(false);
    renderer.accept(writer);
    return writer.text().toString();
  }

  /** Writes the report atomically, as {@link Results#save} does. */
  public static void save(Result result, Path file) {
    AtomicFile.write(file, out -> out.write(of(result)));
  }
}
