package io.commprobe.internal.render;

import static io.commprobe.internal.util.Formats.formatBandwidth;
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
      new Table<>(model.segments())
          .addColumn("from bytes", LinearFit::fromBytes)
          .addColumn("to bytes", LinearFit::toBytes)
          .addColumn("latency us", LinearFit::latencyMicros)
          .addMeasured("MB/s", s -> s.microsPerByte() == 0 ? 0 : s.bandwidthBytesPerSecond() / 1e6)
          .addColumn("residual", s -> formatPercent(s.residualError()))
          .writeTo(writer);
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

  private static void renderTable(List<Measurement> measurements, ReportWriter writer) {
    boolean pingPong = measurements.get(0).conditions().mode() == Mode.PING_PONG;
    new Table<>(measurements)
        .addColumn("bytes", Measurement::bytes)
        .addColumn(pingPong ? "one-way us" : "us/message", Measurement::oneWayMicros)
        .addColumn("95% low", m -> m.timing().samples() > 1 ? m.timing().lowMicros() : "")
        .addColumn("95% high", m -> m.timing().samples() > 1 ? m.timing().highMicros() : "")
        .addColumn("MB/s", m -> m.bandwidthBytesPerSecond() / 1e6)
        .addColumn(
            "reverse MB/s",
            m -> m.reverse().map(t -> formatNumber(m.bytes() / t.medianMicros())).orElse(""))
        .addColumn("messages/s", m -> pingPong ? "" : m.messagesPerSecond())
        .addColumn("notes", SweepRenderer::formatNotes)
        .writeTo(writer);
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
