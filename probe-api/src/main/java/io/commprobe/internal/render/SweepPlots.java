package io.commprobe.internal.render;

import io.commprobe.LinearFit;
import io.commprobe.Measurement;
import io.commprobe.ProbeException;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.internal.render.Chart.Series;
import io.commprobe.internal.util.Formats;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** Log-log plots of a sweep's time and bandwidth, with intervals, segments and switches. */
final class SweepPlots {
  private static final Series REVERSE = new Series("reverse", "reverse direction");
  private static final Series REFINEMENT = new Series("extra", "measured to locate a switch");
  private static final Series SEGMENT = new Series("model", "fitted segment");
  private static final Series SWITCH = new Series("marker", "switch");

  private final Chart chart;

  /** The plotted value as a function of bytes and microseconds. */
  private final DoubleBinaryOperator metric;

  private SweepPlots(Markup svg, String caption, String unit, DoubleBinaryOperator metric) {
    chart = new Chart(svg, caption, Axis::forMessageSizes, Axis.forLogarithms(unit));
    this.metric = metric;
  }

  static void drawPlots(SweepResult sweep, Markup svg) {
    Chart.drawCharts(
        new SweepPlots(svg, "Time", "microseconds", (bytes, micros) -> micros).plotSweep(sweep),
        new SweepPlots(svg, "Bandwidth", "MB/s", (bytes, micros) -> bytes / micros)
            .plotSweep(sweep));
    if (sweep.measurements().get(0).bytes() == 0) {
      svg.addNote("0 B cannot be shown on a logarithmic axis.");
    }
  }

  private static List<LinearFit> getSegments(SweepResult sweep) {
    try {
      return sweep.model().segments().size() > 1 ? sweep.model().segments() : List.of(sweep.fit());
    } catch (ProbeException e) {
      return List.of(); // The report's section on the fit gives the reason.
    }
  }

  private Chart plotSweep(SweepResult sweep) {
    int minBytes =
        sweep.measurements().stream()
            .mapToInt(Measurement::bytes)
            .filter(b -> b > 0)
            .min()
            .orElse(1);
    List<LinearFit> segments = getSegments(sweep);
    for (int i = 0; i < segments.size(); i++) {
      LinearFit line = segments.get(i);
      DoubleUnaryOperator curve =
          bytes -> metric.applyAsDouble(bytes, line.latencyMicros() + bytes * line.microsPerByte());
      double from = (double) Math.max(line.fromBytes(), minBytes);
      chart.addCurve(SEGMENT, from, Math.max(from, (double) line.toBytes()), curve);
      if (i > 0) {
        chart.addMarker(
            SWITCH, from, curve.applyAsDouble(from), Formats.formatSize(line.fromBytes()));
      }
    }
    boolean hasIntervals = sweep.measurements().stream().anyMatch(m -> m.timing().samples() > 1);
    Series median =
        new Series("point", hasIntervals ? "median, with its 95% interval" : "measured");
    sweep.refinements().forEach(point -> addMeasurement(REFINEMENT, point));
    sweep.measurements().forEach(point -> addMeasurement(median, point));
    return chart;
  }

  private void addMeasurement(Series series, Measurement point) {
    if (point.bytes() > 0) {
      point.reverse().ifPresent(reverse -> addTiming(REVERSE, point.bytes(), reverse));
      addTiming(series, point.bytes(), point.timing());
    }
  }

  private void addTiming(Series series, int bytes, Timing timing) {
    chart.addInterval(
        Chart.INTERVAL,
        bytes,
        metric.applyAsDouble(bytes, timing.lowMicros()),
        metric.applyAsDouble(bytes, timing.highMicros()));
    String tooltip =
        (Formats.formatSize(bytes) + ": " + Formats.formatMicros(timing.medianMicros()))
            + (", " + Formats.formatBandwidth(1e6 * bytes / timing.medianMicros()));
    chart.addPoint(series, bytes, metric.applyAsDouble(bytes, timing.medianMicros()), tooltip);
  }
}
