package io.commprobe.cli;

import io.commprobe.CostModel;
import io.commprobe.LinearFit;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.internal.render.HtmlReportWriter;
import io.commprobe.internal.render.ReportWriter;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.render.SweepRenderer;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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
      converter = Converters.Size.class,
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
    Consumer<ReportWriter> renderer = writer -> renderFit(sweep, writer);
    output.writeTable(
        sizes.isEmpty() ? createFitRows(sweep) : createPredictionRows(sweep),
        () -> Output.renderText(renderer, false),
        () -> HtmlReportWriter.render(renderer));
  }

  private static Rows<?> createFitRows(SweepResult sweep) {
    List<Map.Entry<String, LinearFit>> fits =
        new ArrayList<>(List.of(Map.entry("line", sweep.fit())));
    sweep.model().segments().forEach(segment -> fits.add(Map.entry("segment", segment)));
    return new Rows<>(fits::stream)
        .add("fit", Map.Entry::getKey)
        .add("from_bytes", fit -> fit.getValue().fromBytes())
        .add("to_bytes", fit -> fit.getValue().toBytes())
        .add("latency_us", fit -> fit.getValue().latencyMicros())
        .add("mb_per_s", fit -> fit.getValue().bandwidthBytesPerSecond() / 1e6)
        .add("latency_error_us", fit -> fit.getValue().latencyErrorMicros())
        .add("residual_percent", fit -> 100 * fit.getValue().residualError());
  }

  private Rows<?> createPredictionRows(SweepResult sweep) {
    CostModel model = sweep.model();
    return new Rows<>(sizes::stream)
        .add("bytes", bytes -> bytes)
        .add("one_way_us", model::predictMicros)
        .add("mb_per_s", bytes -> bytes / model.predictMicros(bytes))
        .add("note", bytes -> describePrediction(model, bytes));
  }

  private static String describePrediction(CostModel model, long bytes) {
    List<LinearFit> segments = model.segments();
    boolean measured =
        bytes >= segments.get(0).fromBytes()
            && bytes <= segments.get(segments.size() - 1).toBytes();
    return measured ? "" : "extrapolated";
  }

  private void renderFit(SweepResult sweep, ReportWriter writer) {
    SweepRenderer.renderTitle("Fit", sweep, writer);
    SweepRenderer.renderPlots(sweep, writer);
    SweepRenderer.renderFits(sweep, writer);
    if (!sizes.isEmpty()) {
      writer.writeHeading("Predictions");
      writer.writeTable(
          List.of("bytes", "one-way us", "MB/s", ""),
          sizes.stream().map(bytes -> formatPrediction(sweep.model(), bytes)).toList());
    }
    ResultRenderer.renderFooter(sweep, writer);
  }

  private static List<String> formatPrediction(CostModel model, long bytes) {
    double micros = model.predictMicros(bytes);
    return List.of(
        Long.toString(bytes),
        Formats.formatNumber(micros),
        Formats.formatNumber(bytes / micros),
        describePrediction(model, bytes));
  }
}
