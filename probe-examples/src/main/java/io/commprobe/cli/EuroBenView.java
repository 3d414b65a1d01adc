package io.commprobe.cli;

import io.commprobe.Measurement;
import io.commprobe.SweepResult;
import io.commprobe.examples.EuroBen;
import io.commprobe.internal.render.ReportWriter;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.render.SweepRenderer;
import io.commprobe.internal.util.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renders a sweep with the metrics that EuroBen's ping-pong reports. */
final class EuroBenView {
  private EuroBenView() {}

  static void renderSweep(SweepResult sweep, ReportWriter writer) {
    SweepRenderer.renderTitle("EuroBen sweep", sweep, writer);
    writer.writeTable(
        List.of("bytes", "transfer time us", "MB/s"),
        sweep.measurements().stream().map(EuroBenView::formatRow).toList());
    SweepRenderer.renderUnreachedSizes(sweep, writer);
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(
        "maximum bandwidth", Formats.formatBandwidth(sweep.maxBandwidthBytesPerSecond()));
    properties.put(
        "latency",
        EuroBen.fitLatency(sweep).map(EuroBenView::formatLatency).orElse(EuroBen.UNKNOWN_LATENCY));
    properties.put("data integrity", ResultRenderer.formatIntegrity(sweep));
    writer.writeProperties(properties);
    ResultRenderer.renderFooter(sweep, writer);
  }

  private static List<String> formatRow(Measurement point) {
    return List.of(
        Integer.toString(point.bytes()),
        Formats.formatNumber(point.oneWayMicros()),
        Formats.formatMegabytes(point.bandwidthBytesPerSecond()));
  }

  private static String formatLatency(EuroBen.LatencyFit fit) {
    return Formats.formatMicros(fit.latencyMicros())
        + (", error " + Formats.formatPercent(fit.relativeError()))
        + (" (least squares over " + fit.sizeCount() + " sizes of up to ")
        + (EuroBen.MAX_LATENCY_BYTES + " B)");
  }
}
