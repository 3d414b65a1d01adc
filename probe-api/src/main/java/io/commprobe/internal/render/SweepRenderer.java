package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatBandwidth;
import static io.commprobe.internal.util.Formats.formatMegabytes;
import static io.commprobe.internal.util.Formats.formatNumber;
import static io.commprobe.internal.util.Formats.formatPercent;
import static java.util.stream.Collectors.joining;

import io.commprobe.CostModel;
import io.commprobe.LinearFit;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Renders a sweep and its fits. */
public final class SweepRenderer {
  // A cache or a rate limiter's burst gives such a peak. A lower one only repeats the bandwidth.
  private static final double MIN_PEAK_RATIO = 1.1;

  private SweepRenderer() {}

  static void renderSweep(SweepResult sweep, ReportWriter writer) {
    renderTitle("Sweep", sweep, writer);
    renderPlots(sweep, writer);
    renderTable(sweep.measurements(), writer);
    renderUnreachedSizes(sweep, writer);
    try {
      renderFits(sweep, writer);
    } catch (ProbeException e) {
      writer.writeHeading("Fit");
      writer.writeParagraph("No fit: " + e.getMessage());
    }
    if (ResultRenderer.isMeasuredByProbe(sweep.conditions())) {
      writer.writeProperties(Map.of("data integrity", ResultRenderer.formatIntegrity(sweep)));
    }
  }

  /** Draws time and bandwidth against size. */
  public static void renderPlots(SweepResult sweep, ReportWriter writer) {
    writer.drawPlot(svg -> SweepPlots.drawPlots(sweep, svg));
  }

  /** Writes a title such as "Sweep of 23 sizes between ...". */
  public static void renderTitle(String subject, SweepResult sweep, ReportWriter writer) {
    String sizes = Formats.formatCount(sweep.measurements().size(), "size");
    writer.writeTitle(subject + " of " + sizes + ResultRenderer.formatRankPair(sweep.conditions()));
  }

  /** Lists the requested sizes that were not measured, if any. */
  public static void renderUnreachedSizes(SweepResult sweep, ReportWriter writer) {
    if (!sweep.unreachedBytes().isEmpty()) {
      writer.writeAlert(
          "Not reached: "
              + sweep.unreachedBytes().stream().map(Formats::formatSize).collect(joining(", ")));
    }
  }

  /** Renders the line and the model. Throws, before writing anything, if there is no fit. */
  public static void renderFits(SweepResult sweep, ReportWriter writer) {
    LinearFit fit = sweep.fit();
    CostModel model = sweep.model();
    Map<String, String> line = new LinkedHashMap<>();
    line.put(
        "latency",
        Formats.formatMicros(fit.latencyMicros())
            + formatStandardError(fit.latencyErrorMicros(), "us"));
    line.put("bandwidth", formatFittedBandwidth(fit));
    if (model.peakBytesPerSecond() > MIN_PEAK_RATIO * fit.bandwidthBytesPerSecond()) {
      line.put(
          "peak, not sustained",
          formatBandwidth(model.peakBytesPerSecond())
              + (" at " + Formats.formatSize(model.bytesForPercentOfPeak(100))));
    }
    line.put("residual error", formatPercent(fit.residualError()) + " (RMS)");
    line.put(
        "range", Formats.formatSize(fit.fromBytes()) + " to " + Formats.formatSize(fit.toBytes()));
    String switches = model.switchBytes().stream().map(Formats::formatSize).collect(joining(", "));
    line.put("half of peak at", Formats.formatSize(model.halfPeakBytes()));
    line.put("switches at", switches.isEmpty() ? "none" : switches);
    writer.writeHeading("Fit: time = latency + bytes / bandwidth");
    writer.writeProperties(line);
    if (model.segments().size() > 1) {
      writer.writeHeading("Segments between protocol switches");
      writer.writeTable(
          List.of("from bytes", "to bytes", "latency us", "MB/s", "residual"),
          model.segments().stream().map(SweepRenderer::formatSegment).toList());
    }
  }

  private static String formatFittedBandwidth(LinearFit fit) {
    if (fit.microsPerByte() == 0) {
      return "not known: time does not grow over these sizes";
    }
    double bandwidth = fit.bandwidthBytesPerSecond();
    double relativeError = fit.microsPerByteError() / fit.microsPerByte();
    return formatBandwidth(bandwidth)
        + formatStandardError(bandwidth / 1e6 * relativeError, "MB/s");
  }

  private static String formatStandardError(double value, String unit) {
    return value >= 5e-7 && Double.isFinite(value)
        ? " (standard error " + formatNumber(value, 2) + " " + unit + ")"
        : "";
  }

  private static List<String> formatSegment(LinearFit line) {
    return List.of(
        Long.toString(line.fromBytes()),
        Long.toString(line.toBytes()),
        formatNumber(line.latencyMicros()),
        line.microsPerByte() == 0 ? "-" : formatMegabytes(line.bandwidthBytesPerSecond()),
        formatPercent(line.residualError()));
  }

  // A column that would be empty in every row is omitted.
  private static void renderTable(List<Measurement> measurements, ReportWriter writer) {
    boolean pingPong = measurements.get(0).conditions().mode() == Mode.PING_PONG;
    Map<String, Function<Measurement, String>> columns = new LinkedHashMap<>();
    columns.put("bytes", m -> Integer.toString(m.bytes()));
    columns.put(pingPong ? "one-way us" : "us/message", m -> formatNumber(m.oneWayMicros()));
    columns.put(
        "95% low", m -> m.timing().samples() > 1 ? formatNumber(m.timing().lowMicros()) : "");
    columns.put(
        "95% high", m -> m.timing().samples() > 1 ? formatNumber(m.timing().highMicros()) : "");
    columns.put("MB/s", m -> formatMegabytes(m.bandwidthBytesPerSecond()));
    columns.put(
        "reverse MB/s",
        m -> m.reverse().map(t -> formatNumber(m.bytes() / t.medianMicros())).orElse(""));
    columns.put("messages/s", m -> pingPong ? "" : formatNumber(m.messagesPerSecond()));
    columns.put("notes", SweepRenderer::formatNotes);
    columns
        .values()
        .removeIf(column -> measurements.stream().map(column).allMatch(String::isEmpty));
    writer.writeTable(
        List.copyOf(columns.keySet()),
        measurements.stream()
            .map(m -> columns.values().stream().map(c -> c.apply(m)).toList())
            .toList());
  }

  private static String formatNotes(Measurement m) {
    List<String> notes = new ArrayList<>();
    Timing timing = m.timing();
    if (ResultRenderer.isMeasuredByProbe(m.conditions())
        && timing.samples() < OrderStatistics.MIN_INTERVAL_SAMPLES) {
      notes.add("range of " + Formats.formatCount(timing.samples(), "sample"));
    }
    m.caveats().stream()
        .sorted()
        .forEach(c -> notes.add(Formats.formatConstant(c).replace('-', ' ')));
    return String.join(", ", notes);
  }
}
