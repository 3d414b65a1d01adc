package io.commprobe.cli;

import io.commprobe.LinearFit;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.internal.render.ReportWriter;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.render.SweepRenderer;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Fits the cost model to a file's sweep, and predicts from it. */
@Command(name = "fit", description = "Fit a cost model to a saved sweep or another tool's table.")
final class FitCommand implements Runnable {
  @Parameters(
      paramLabel = "FILE",
      description =
          "A sweep as JSON or CSV; the output of osu_latency, OMB-J, IMB PingPong or NetPIPE; "
              + "or columns of bytes and microseconds.")
  Path file;

  @Option(
      names = "--predict",
      split = ",",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "Print the model's one-way time for these sizes.")
  List<Long> sizes = new ArrayList<>();

  @Mixin InputOptions input;
  @Mixin Output output;

  @Override
  public void run() {
    output.checkWritable();
    sizes.forEach(Checks::requireMessageSize);
    Result result = input.readResult(file);
    if (!(result instanceof SweepResult sweep)) {
      throw Checks.createBadInput(
          "the result in " + file,
          "a sweep of a pair of ranks",
          "a " + result.getClass().getSimpleName());
    }
    output.writeTable(
        sizes.isEmpty() ? createFitRows(sweep) : createPredictionRows(sweep),
        writer -> renderFit(sweep, writer));
  }

  private static Rows createFitRows(SweepResult sweep) {
    List<List<Object>> rows = new ArrayList<>();
    rows.add(createFitRow("line", sweep.fit()));
    sweep.model().segments().forEach(segment -> rows.add(createFitRow("segment", segment)));
    return new Rows(
        "fit,from_bytes,to_bytes,latency_us,mb_per_s,latency_error_us,residual_percent",
        rows::stream);
  }

  private static List<Object> createFitRow(String kind, LinearFit fit) {
    return List.of(
        kind,
        fit.fromBytes(),
        fit.toBytes(),
        fit.latencyMicros(),
        fit.bandwidthBytesPerSecond() / 1e6,
        fit.latencyErrorMicros(),
        100 * fit.residualError());
  }

  private Rows createPredictionRows(SweepResult sweep) {
    List<List<Object>> rows = new ArrayList<>();
    List<LinearFit> segments = sweep.model().segments();
    long minBytes = segments.get(0).fromBytes();
    long maxBytes = segments.get(segments.size() - 1).toBytes();
    for (long bytes : sizes) {
      double micros = sweep.predictMicros(bytes);
      rows.add(
          List.of(
              bytes,
              micros,
              bytes / micros,
              bytes < minBytes || bytes > maxBytes ? "extrapolated" : ""));
    }
    return new Rows("bytes,one_way_us,mb_per_s,note", rows::stream);
  }

  private void renderFit(SweepResult sweep, ReportWriter writer) {
    SweepRenderer.renderTitle("Fit", sweep, writer);
    SweepRenderer.renderPlots(sweep, writer);
    SweepRenderer.renderFits(sweep, writer);
    if (!sizes.isEmpty()) {
      writer.writeHeading("Predictions");
      writer.writeTable(
          List.of("bytes", "one-way us", "MB/s", ""),
          createPredictionRows(sweep)
              .cells()
              .get()
              .map(row -> row.stream().map(FitCommand::formatCell).toList())
              .toList());
    }
    ResultRenderer.renderFooter(sweep, writer);
  }

  private static String formatCell(Object cell) {
    return cell instanceof Double number ? Formats.formatNumber(number) : cell.toString();
  }
}
