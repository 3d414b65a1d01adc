package io.commprobe.cli;

import io.commprobe.Measurement;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.internal.render.ReportWriter;
import io.commprobe.internal.render.ResultRenderer;
import io.commprobe.internal.render.TextReportWriter;
import io.commprobe.internal.util.AtomicFile;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import io.commprobe.placement.Placement;
import io.commprobe.report.HtmlReport;
import io.commprobe.report.PrometheusReport;
import io.commprobe.report.Results;
import io.commprobe.report.TextReport;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The options that select a command's output formats and files. Without {@code --output} the result
 * goes to standard output; with it, the result goes to each file and a text summary to standard
 * output.
 */
final class Output {
  /** The values of {@code --format}. */
  enum Format {
    TEXT,
    CSV,
    JSON,
    HTML,
    /** Prometheus' text format. */
    PROM
  }

  /** How text and CSV present a result. JSON and HTML are the same in every view. */
  enum View {
    STANDARD,
    /** Every single round trip of a measurement. */
    EACH,
    /** A sweep with the metrics that EuroBen reports. */
    EUROBEN,
    /** A placement as the host of each rank, for a launcher. */
    HOST_FILE
  }

  /** Writes a command's output in one format. */
  @FunctionalInterface
  private interface Document {
    void write(Format format, boolean color, Writer out) throws IOException;
  }

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "text, csv, json, html, or for a link test prom. "
              + "Default: the extension of --output, else text.")
  @Nullable Format format;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Write the result to this file, and a summary to standard output. Repeatable.")
  List<Path> files = new ArrayList<>();

  /** Returns whether the result is written in {@code candidate}, to any destination. */
  boolean hasFormat(Format candidate) {
    return files.isEmpty()
        ? getDefaultFormat() == candidate
        : files.stream().anyMatch(file -> getFormat(file) == candidate);
  }

  /** Returns whether standard output carries CSV or JSON, so that notes need standard error. */
  boolean printsData() {
    return !printsSummary() && (hasFormat(Format.CSV) || hasFormat(Format.JSON));
  }

  /** Throws {@code BAD_INPUT} if the output could not be written. Modifies no existing file. */
  void checkWritable() {
    if (hasFormat(Format.PROM) && !Set.of("links", "diagnose", "report").contains(command.name())) {
      throw createFormatError("text, csv, json or html", Format.PROM);
    }
    for (Path file : files) {
      if (files.size() > 1 && format != null && findFormat(file).orElse(format) != format) {
        throw Checks.createBadInput(
            "--format",
            "omitted or match the extension of " + file + " when --output is repeated",
            Formats.formatConstant(format));
      }
      AtomicFile.checkWritable(file);
    }
  }

  /** Throws {@code BAD_INPUT} if a format other than text or CSV is requested. */
  void requireTextOrCsv() {
    for (Format unsupported : List.of(Format.JSON, Format.HTML, Format.PROM)) {
      if (hasFormat(unsupported)) {
        throw createFormatError("text or csv", unsupported);
      }
    }
  }

  private ProbeException createFormatError(String supported, Format requested) {
    return Checks.createBadInput(
        "--format", supported + " for " + command.name(), Formats.formatConstant(requested));
  }

  void writeResult(Result result) {
    writeResult(result, View.STANDARD);
  }

  void writeResult(Result result, View view) {
    writeAll(
        createDocument(result, view),
        createDocument(result, view == View.EUROBEN ? view : View.STANDARD));
  }

  /** Writes what is not a result: {@code rows} as CSV or JSON, or else text or a page. */
  void writeTable(Rows<?> rows, Supplier<CharSequence> text, Supplier<String> page) {
    Document document =
        (selected, color, out) -> {
          switch (selected) {
            case TEXT -> out.append(text.get());
            case CSV -> rows.writeCsv(out);
            case JSON -> rows.writeJson(out);
            case HTML -> out.write(page.get());
            case PROM -> throw createFormatError("text, csv, json or html", selected);
          }
        };
    writeAll(document, document);
  }

  /** Streams the output of a command that passed {@link #requireTextOrCsv}. */
  void writeTextOrCsv(AtomicFile.Content text, AtomicFile.Content csv, String summary) {
    writeAll(
        (selected, color, out) -> (selected == Format.CSV ? csv : text).writeTo(out),
        (selected, color, out) -> out.write(summary));
  }

  private static Document createDocument(Result result, View view) {
    return (selected, color, out) -> {
      switch (selected) {
        case TEXT -> out.append(renderText(result, view, color));
        case CSV -> createTable(result, view).writeCsv(out);
        case JSON -> Results.write(result, out);
        case HTML -> out.write(HtmlReport.of(result));
        case PROM -> out.write(PrometheusReport.of(result));
      }
    };
  }

  private static Rows<?> createTable(Result result, View view) {
    return view == View.EACH && result instanceof Measurement measurement
        ? RoundTripView.createTable(measurement.roundTrips())
        : ResultCsv.createTable(result);
  }

  private static CharSequence renderText(Result result, View view, boolean color) {
    if (view == View.EACH && result instanceof Measurement measurement) {
      return renderText(writer -> RoundTripView.render(measurement, writer), color);
    }
    if (view == View.HOST_FILE && result instanceof Placement placement) {
      return String.join("\n", placement.getHostOfEachNewRank()) + "\n";
    }
    if (view == View.EUROBEN && result instanceof SweepResult sweep) {
      return renderText(writer -> EuroBenView.renderSweep(sweep, writer), color);
    }
    // Only the heat map of a link test has colours.
    return result instanceof LinkReport
        ? renderText(writer -> ResultRenderer.renderResult(result, writer), color)
        : TextReport.of(result);
  }

  static CharSequence renderText(Consumer<ReportWriter> renderer, boolean color) {
    TextReportWriter writer = new TextReportWriter(color);
    renderer.accept(writer);
    return writer.text();
  }

  // A destination that fails does not prevent the others, so that a measured result is not lost.
  private void writeAll(Document document, Document summary) {
    List<Runnable> writes = new ArrayList<>();
    for (Path file : files) {
      writes.add(() -> AtomicFile.write(file, out -> document.write(getFormat(file), false, out)));
    }
    if (files.isEmpty()) {
      printDocument(document, getDefaultFormat());
    } else if (printsSummary()) {
      writes.add(() -> printDocument(summary, Format.TEXT));
    }
    ProbeException firstFailure = null;
    for (Runnable write : writes) {
      try {
        write.run();
      } catch (ProbeException e) {
        firstFailure = firstFailure == null ? e : firstFailure;
      }
    }
    if (firstFailure != null) {
      throw firstFailure;
    }
  }

  private void printDocument(Document document, Format selected) {
    try {
      Writer out = command.commandLine().getOut();
      document.write(selected, command.commandLine().getColorScheme().ansi().enabled(), out);
      out.flush();
    } catch (IOException e) {
      throw StandardOutput.createFailure(e);
    }
  }

  // With --output /dev/stdout, a summary would be mixed into the result.
  private boolean printsSummary() {
    return !files.isEmpty() && files.stream().noneMatch(StandardOutput::isAlias);
  }

  private Format getDefaultFormat() {
    return format == null ? Format.TEXT : format;
  }

  private Format getFormat(Path file) {
    return format == null ? findFormat(file).orElse(Format.TEXT) : format;
  }

  private static Optional<Format> findFormat(Path file) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    return switch (name.substring(Math.max(0, name.lastIndexOf('.')))) {
      case ".txt" -> Optional.of(Format.TEXT);
      case ".csv" -> Optional.of(Format.CSV);
      case ".json" -> Optional.of(Format.JSON);
      case ".html", ".htm" -> Optional.of(Format.HTML);
      case ".prom" -> Optional.of(Format.PROM);
      default -> Optional.empty();
    };
  }
}
