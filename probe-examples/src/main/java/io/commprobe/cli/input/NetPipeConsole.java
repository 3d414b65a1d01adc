package io.commprobe.cli.input;

import io.commprobe.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the runs in NetPIPE's console output, whose rows are sentences under no header. */
final class NetPipeConsole {
  private static final String GAP = "[\\s,;|\"]++";
  private static final String NUMBER = "(?<![\\d.])(\\d++(?:\\.\\d++)?)";
  private static final Pattern ROW =
      compile(NUMBER + "_bytes_\\d++_times_-->.*?" + NUMBER + "_Mbps_in_" + NUMBER + "(_sec\\b)?");
  private static final Pattern VERSION_5_ROW = compile("\\d_[KMG]?B_\\d++_times_-->.*bps_in_");
  private static final Pattern STREAM = compile("streaming_(data_)?in_one_direction");
  private static final Pattern BIDIRECTIONAL =
      compile("data_in_both_directions|for_the_combined_bandwidth");
  private static final Header HEADER = Header.of("bytes Mbps usec");

  private final List<Table> runs = new ArrayList<>();
  private Optional<Banner> pendingNotice = Optional.empty();
  private double previousBytes = Double.POSITIVE_INFINITY;

  private static Pattern compile(String template) {
    return Pattern.compile(template.replace("_", GAP), Pattern.CASE_INSENSITIVE);
  }

  /** Takes the next line of the file, and returns whether it is a row of NetPIPE's. */
  boolean accept(Line line) {
    Matcher row = ROW.matcher(line.text());
    if (!line.text().contains("-->")) {
      acceptNotice(line);
      return false;
    }
    if (row.find()) {
      double bytes = Double.parseDouble(row.group(1));
      if (bytes <= previousBytes) {
        startRun(pendingNotice.orElse(new Banner(line, NetPipe.NAME, Optional.of(Mode.PING_PONG))));
      }
      previousBytes = bytes;
      if (line.text().contains("integrity problems")) {
        throw line.createError("the benchmark reports corrupted data");
      }
      // NetPIPE 2 prints seconds, and later versions microseconds.
      String micros = row.group(3) + (row.group(4) == null ? "" : "e6");
      runs.get(runs.size() - 1)
          .rows()
          .add(Line.of(line.number(), row.group(1) + " " + row.group(2) + " " + micros));
      return true;
    }
    boolean version5 = VERSION_5_ROW.matcher(line.text()).find();
    if (version5 && runs.isEmpty()) {
      startRun(
          new Banner(
              line,
              "NetPIPE 5's console output, which rounds the sizes; use its -o file (np.out)",
              Optional.empty()));
    }
    return version5;
  }

  private void acceptNotice(Line line) {
    if (STREAM.matcher(line.text()).find()) {
      pendingNotice =
          Optional.of(new Banner(line, NetPipe.NAME + " stream", Optional.of(Mode.STREAM)));
    } else if (BIDIRECTIONAL.matcher(line.text()).find()) {
      pendingNotice =
          Optional.of(new Banner(line, "NetPIPE's bidirectional mode", Optional.empty()));
    }
  }

  private void startRun(Banner banner) {
    runs.add(
        new Table(Optional.of(banner), Optional.of(HEADER), List.of(), "", "", new ArrayList<>()));
    pendingNotice = Optional.empty();
  }

  /** Returns the runs, once the whole file has been accepted. */
  List<Table> finish() {
    // The notice is on buffered standard output, so it can follow the rows on standard error.
    if (pendingNotice.isPresent()
        && !runs.isEmpty()
        && !runs.get(runs.size() - 1).rows().isEmpty()) {
      Table last = runs.remove(runs.size() - 1);
      runs.add(new Table(pendingNotice, last.header(), List.of(), "", "", last.rows()));
    }
    return runs;
  }
}
