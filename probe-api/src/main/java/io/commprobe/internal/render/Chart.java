package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;

/** A plot. It collects shapes at their values, and derives its axes and its legend from them. */
final class Chart {
  /**
   * A kind of shape.
   *
   * @param style its class in the style sheet
   * @param label its entry in the legend; empty for none
   */
  record Series(String style, String label) {}

  static final Series INTERVAL = new Series("interval", "");

  private static final int WIDTH = 548;
  private static final int HEIGHT = 380;
  private static final double LEFT = 68;
  private static final double RIGHT = WIDTH - 16;
  private static final double TOP = 8;
  private static final double BOTTOM = HEIGHT - 44;
  private static final int CURVE_STEPS = 48;

  /** The mapping from values to pixels. */
  private record Frame(Axis xAxis, Axis yAxis) {
    double toPixelX(double value) {
      return LEFT + xAxis.normalizeValue(value) * (RIGHT - LEFT);
    }

    double toPixelY(double value) {
      return BOTTOM - yAxis.normalizeValue(value) * (BOTTOM - TOP);
    }
  }

  private final Markup svg;
  private final String caption;
  private final Axis.Scale xScale;
  private final Axis.Scale yScale;
  private final DoubleSummaryStatistics xRange = new DoubleSummaryStatistics();
  private final DoubleSummaryStatistics yRange = new DoubleSummaryStatistics();
  private final List<Consumer<Frame>> shapes = new ArrayList<>();
  private final Map<String, Runnable> symbolByLabel = new LinkedHashMap<>();
  private int markerCount;

  /** Creates a chart, which {@link #drawCharts} adds to {@code svg}. */
  Chart(Markup svg, String caption, Axis.Scale xScale, Axis.Scale yScale) {
    this.svg = svg;
    this.caption = caption;
    this.xScale = xScale;
    this.yScale = yScale;
  }

  /** Adds a point. The axes cover all points and bars, and clip the other shapes. */
  void addPoint(Series series, double x, double y, String tooltip) {
    xRange.accept(x);
    yRange.accept(y);
    symbolByLabel.put(series.label, () -> svg.addCircle(series.style, 8, 8, 3.5, ""));
    shapes.add(f -> svg.addCircle(series.style, f.toPixelX(x), f.toPixelY(y), 3, tooltip));
  }

  /** Adds a vertical line from the value {@code low} to the value {@code high}. */
  void addInterval(Series series, double x, double low, double high) {
    symbolByLabel.put(series.label, () -> svg.addLine(series.style, 8, 0, 8, 16));
    shapes.add(
        f ->
            svg.addLine(
                series.style, f.toPixelX(x), f.toPixelY(low), f.toPixelX(x), f.toPixelY(high)));
  }

  /** Adds a rectangle, which is never too small to be seen. */
  void addBar(String style, double left, double right, double low, double high, String tooltip) {
    yRange.accept(high);
    shapes.add(
        f -> {
          double width = Math.max(2, f.toPixelX(right) - f.toPixelX(left));
          double height = Math.max(1.5, f.toPixelY(low) - f.toPixelY(high));
          svg.addRectangle(
              style, f.toPixelX(left), f.toPixelY(low) - height, width, height, tooltip);
        });
  }

  /** Adds the graph of a function between two positive values. */
  void addCurve(Series series, double from, double to, DoubleUnaryOperator function) {
    symbolByLabel.put(series.label, () -> svg.addLine(series.style, 0, 8, 16, 8));
    shapes.add(
        f -> {
          StringJoiner vertices = new StringJoiner(" ");
          for (int step = 0; step <= CURVE_STEPS; step++) {
            double x = from * Math.pow(to / from, step / (double) CURVE_STEPS);
            vertices.add(Formats.formatFixed(f.toPixelX(x), 1));
            vertices.add(Formats.formatFixed(f.toPixelY(function.applyAsDouble(x)), 1));
          }
          svg.addElement("polyline", "", "class", series.style, "points", vertices);
        });
  }

  /** Adds a vertical line, with a text at the end that is far from {@code y}, in one of 3 rows. */
  void addMarker(Series series, double x, double y, String text) {
    int inset = 14 * (markerCount++ % 3);
    addInterval(series, x, 0, Double.MAX_VALUE);
    shapes.add(
        f -> {
          boolean onLeft = f.xAxis.normalizeValue(x) > 0.75;
          double textY = f.yAxis.normalizeValue(y) < 0.5 ? TOP + 14 + inset : BOTTOM - 6 - inset;
          svg.addLabel(onLeft ? "end" : "start", f.toPixelX(x) + (onLeft ? -4 : 4), textY, text);
        });
  }

  /** Adds a text above and to the right of a position. */
  void addText(double x, double y, String text) {
    shapes.add(f -> svg.addLabel("start", f.toPixelX(x) + 4, f.toPixelY(y) - 3, text));
  }

  /** Draws the charts that have shapes side by side, with one legend. */
  static void drawCharts(Chart... charts) {
    Markup svg = charts[0].svg;
    Map<String, Runnable> legend = new LinkedHashMap<>();
    svg.openElement("div", "class", "figures");
    for (Chart chart : charts) {
      if (!chart.shapes.isEmpty()) {
        chart.drawFigure();
        legend.putAll(chart.symbolByLabel);
      }
    }
    legend.remove("");
    svg.closeElement().addLegend(legend);
  }

  private void drawFigure() {
    Axis xAxis = xScale.fitRange(xRange.getMin(), xRange.getMax());
    Axis yAxis = yScale.fitRange(yRange.getMin(), yRange.getMax());
    Frame frame = new Frame(xAxis, yAxis);
    svg.openFigure(caption, WIDTH, HEIGHT);
    for (Map.Entry<Double, String> tick : xAxis.ticks().entrySet()) {
      double x = frame.toPixelX(tick.getKey());
      svg.addLine("grid", x, TOP, x, BOTTOM).addLabel("middle", x, BOTTOM + 17, tick.getValue());
    }
    for (Map.Entry<Double, String> tick : yAxis.ticks().entrySet()) {
      double y = frame.toPixelY(tick.getKey());
      svg.addLine("grid", LEFT, y, RIGHT, y).addLabel("end", LEFT - 6, y + 4, tick.getValue());
    }
    svg.addRectangle("frame", LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP, "");
    svg.addLabel("middle", (LEFT + RIGHT) / 2, HEIGHT - 6, xAxis.label());
    svg.openElement("g", "transform", "rotate(-90)");
    svg.addLabel("middle", -(TOP + BOTTOM) / 2, 12, yAxis.label()).closeElement();
    shapes.forEach(shape -> shape.accept(frame));
    svg.closeElement().closeElement();
  }
}
