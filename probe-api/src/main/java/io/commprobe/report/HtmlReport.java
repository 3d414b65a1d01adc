package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.internal.render.HtmlReportWriter;
import io.commprobe.internal.util.AtomicFile;
import java.nio.file.Path;
import java.util.Map;

/** A result as one web page with its plots. The page has no scripts and loads nothing. */
public final class HtmlReport {
  private HtmlReport() {}

  /** Returns the page. A link test's stays within a few megabytes however many ranks it has. */
  public static String of(Result result) {
    return HtmlReportWriter.render(writer -> ComparisonRenderer.renderResult(result, writer));
  }

  /** Returns one page of several comparisons, by their names. */
  public static String ofComparisons(Map<String, Comparison> comparisons) {
    return HtmlReportWriter.render(writer -> ComparisonRenderer.renderParts(comparisons, writer));
  }

  /** Writes the page atomically, as {@link Results#save} does. */
  public static void save(Result result, Path file) {
    AtomicFile.write(file, out -> out.write(of(result)));
  }
}
