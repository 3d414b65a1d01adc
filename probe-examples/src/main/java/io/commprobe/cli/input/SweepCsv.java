package io.commprobe.cli.input;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.RoundTrips;
import io.commprobe.Timing;
import io.commprobe.internal.util.Formats;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the columns that commprobe's own CSV of a sweep has beyond sizes and times. */
final class SweepCsv {
  private static final Pattern REFINEMENT =
      Pattern.compile("\\d{1,9}(:\\d+(\\.\\d+)?(e[+-]?\\d{1,2})?){3}");

  private SweepCsv() {}

  static boolean matches(Header header) {
    return header.findColumn("low us") >= 0;
  }

  /** Returns {@code plain} with the interval, mode, caveats and counts in {@code row}. */
  static Measurement addColumns(Measurement plain, Row row) {
    double[] values =
        Stream.of("low us", "high us", "min us", "mean us", "samples", "repetitions")
            .flatMap(name -> row.findNumber(name).stream())
            .mapToDouble(value -> value)
            .toArray();
    Optional<Double> reverseMicros = row.findNumber("reverse us");
    int verifiedCount = row.findNumber("verified messages").orElse(0.0).intValue();
    Conditions conditions = RowReader.createConditions(plain.conditions().path(), readMode(row));
    try {
      return new Measurement(
          plain.bytes(),
          values.length < 6 ? plain.timing() : createTiming(plain.oneWayMicros(), values),
          reverseMicros.map(Timing::of),
          RoundTrips.none(),
          Arrays.stream(Caveat.values())
              .filter(caveat -> row.getCell("caveats").contains(Formats.formatConstant(caveat)))
              .collect(Collectors.toSet()),
          conditions,
          verifiedCount);
    } catch (ProbeException e) {
      throw row.line().createError(String.valueOf(e.getMessage()));
    }
  }

  private static Timing createTiming(double medianMicros, double... values) {
    return new Timing(
        medianMicros,
        values[0],
        values[1],
        values[2],
        values[3],
        (int) values[4],
        (long) values[5]);
  }

  private static Mode readMode(Row row) {
    if (row.header().findColumn("mode") < 0) {
      return Mode.PING_PONG;
    }
    return Arrays.stream(Mode.values())
        .filter(mode -> Formats.formatConstant(mode).equals(row.getCell("mode")))
        .findFirst()
        .orElseThrow(
            () -> row.line().createError("the mode must be ping-pong, stream or bidirectional"));
  }

  /** Returns the extra sizes that the sweep measured to locate its protocol switches. */
  static List<Measurement> readRefinements(Table table, Conditions conditions) {
    return table.header().filter(SweepCsv::matches).stream()
        .flatMap(header -> new RowReader(header, table.getMeasuredRows()).getRows().stream())
        .flatMap(
            row ->
                Arrays.stream(row.getCell("refinements").split(" +", -1))
                    .filter(text -> !text.isEmpty())
                    .map(text -> parseRefinement(text, row.line(), conditions)))
        .toList();
  }

  private static Measurement parseRefinement(String text, Line line, Conditions conditions) {
    if (!REFINEMENT.matcher(text).matches()) {
      throw line.createError(
          "the refinement '" + text + "' must have the form bytes:one_way_us:low_us:high_us");
    }
    double[] values = Arrays.stream(text.split(":", -1)).mapToDouble(Double::parseDouble).toArray();
    Timing timing = createTiming(values[1], values[2], values[3], values[2], values[1], 1, 1);
    return new Measurement(
        (int) values[0], timing, Optional.empty(), RoundTrips.none(), Set.of(), conditions, 0);
  }
}
