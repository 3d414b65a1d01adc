package io.commprobe.internal.render;

/** The frame, grid and labels of a plot, and the mapping from values to pixels. */
final class Chart {
  private static final int WIDTH = 548;
  private static final int HEIGHT = 380;
  private static final double LEFT = 68;
  private static final double RIGHT = WIDTH - 16;
  private static final double TOP = 8;
  private static final double BOTTOM = HEIGHT - 44;

  private final Markup svg;
  private final Axis xAxis;
  private final Axis yAxis;
  private int markerCount;

  private Chart(Markup svg, Axis xAxis, Axis yAxis) {
    this.svg = svg;
    this.xAxis = xAxis;
    this.yAxis = yAxis;
  }

  /** Draws an empty chart, which stays open until {@link #closeChart}. */
  static Chart openChart(Markup svg, String caption, Axis xAxis, Axis yAxis) {
    Chart chart = new Chart(svg, xAxis, yAxis);
    svg.openFigure(caption, WIDTH, HEIGHT);
    xAxis.ticks().forEach(chart::drawXTick);
    yAxis.ticks().forEach(chart::drawYTick);
    svg.openRectangle("frame", LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP).closeElement();
    svg.addElement(
        "text", xAxis.label(), "x", (LEFT + RIGHT) / 2, "y", HEIGHT - 6, "text-anchor", "middle");
    svg.addElement(
        "text",
        yAxis.label(),
        "x",
        -(TOP + BOTTOM) / 2,
        "y",
        12,
        "text-anchor",
        "middle",
        "transform",
        "rotate(-90)");
    return chart;
  }

  private void drawXTick(double value, String text) {
    svg.addLine("grid", toPixelX(value), TOP, toPixelX(value), BOTTOM);
    svg.addElement("text", text, "x", toPixelX(value), "y", BOTTOM + 17, "text-anchor", "middle");
  }

  private void drawYTick(double value, String text) {
    svg.addLine("grid", LEFT, toPixelY(value), RIGHT, toPixelY(value));
    svg.addElement("text", text, "x", LEFT - 6, "y", toPixelY(value) + 4, "text-anchor", "end");
  }

  double toPixelX(double value) {
    return LEFT + xAxis.normalizeValue(value) * (RIGHT - LEFT);
  }

  double toPixelY(double value) {
    return BOTTOM - yAxis.normalizeValue(value) * (BOTTOM - TOP);
  }

  /** Draws a point at the values {@code x} and {@code y}. */
  void drawPoint(String style, double x, double y, String tooltip) {
    svg.openCircle(style, toPixelX(x), toPixelY(y), 3).addElement("title", tooltip).closeElement();
  }

  /** Draws a vertical line from the value {@code low} to the value {@code high}. */
  void drawInterval(String style, double x, double low, double high) {
    svg.addLine(style, toPixelX(x), toPixelY(low), toPixelX(x), toPixelY(high));
  }

  /** Draws a vertical line with a label at one end. Labels cycle through three rows. */
  void drawMarker(double value, String label, boolean atTop) {
    int inset = 14 * (markerCount++ % 3);
    boolean onLeft = xAxis.normalizeValue(value) > 0.75;
    svg.addLine("marker", toPixelX(value), TOP, toPixelX(value), BOTTOM);
    svg.addElement(
        "text",
        label,
        "x",
        toPixelX(value) + (onLeft ? -4 : 4),
        "y",
        atTop ? TOP + 14 + inset : BOTTOM - 6 - inset,
        "text-anchor",
        onLeft ? "end" : "start");
  }

  void closeChart() {
    svg.closeElement().closeElement();
  }
}
