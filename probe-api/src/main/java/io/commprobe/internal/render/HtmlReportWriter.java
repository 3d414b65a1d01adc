package io.commprobe.internal.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.commprobe.links.LinkReport;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Writes a self-contained HTML document. */
public final class HtmlReportWriter implements ReportWriter {
  private static final String HEAD =
      """
      <!DOCTYPE html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      """;

  private final Markup body = new Markup();
  private String title = "";

  private HtmlReportWriter() {}

  /** Returns the HTML document that contains what {@code content} writes. */
  public static String render(Consumer<ReportWriter> content) {
    HtmlReportWriter writer = new HtmlReportWriter();
    content.accept(writer);
    return HEAD
        + new Markup().addElement("title", "commprobe: " + writer.title)
        + ("<style>\n" + readStyleSheet() + "</style>\n</head>\n<body>\n")
        + writer.body
        + "</body>\n</html>\n";
  }

  private static String readStyleSheet() {
    try (InputStream in = HtmlReportWriter.class.getResourceAsStream("report.css")) {
      return new String(Objects.requireNonNull(in, "report.css").readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void writeTitle(String text) {
    title = text;
    body.addElement("h1", text);
  }

  @Override
  public void writeHeading(String text) {
    body.addElement("h2", text);
  }

  @Override
  public void writeParagraph(String text) {
    body.addElement("p", text);
  }

  @Override
  public void writeAlert(String text) {
    body.addElement("p", text, "class", "alert");
  }

  @Override
  public void writeProperties(Map<String, String> properties) {
    body.openElement("dl");
    properties.forEach((label, value) -> body.addElement("dt", label).addElement("dd", value));
    body.closeElement();
  }

  @Override
  public void writeTable(
      List<String> header, List<List<String>> rows, Set<Integer> highlightedRows) {
    boolean[] numeric = ReportWriter.findNumericColumns(header, rows);
    body.openElement("table").openElement("thead").openElement("tr");
    writeRow("th", header, numeric);
    body.closeElement().openElement("tbody");
    for (int i = 0; i < rows.size(); i++) {
      body.openElement(
          "tr", highlightedRows.contains(i) ? new Object[] {"class", "alert"} : new Object[0]);
      writeRow("td", rows.get(i), numeric);
    }
    body.closeElement().closeElement();
  }

  /** Writes the cells of the open row, and closes it. */
  private void writeRow(String tag, List<String> cells, boolean[] numeric) {
    for (int i = 0; i < numeric.length; i++) {
      body.addElement(tag, cells.get(i), "class", numeric[i] ? "number" : "text");
    }
    body.closeElement();
  }

  @Override
  public void drawPlot(Consumer<Markup> plot) {
    plot.accept(body);
  }

  @Override
  public void drawHeatMap(LinkReport report) {
    writeHeading("Heat map");
    HeatMapPlot.drawHeatMaps(report, body);
  }
}
