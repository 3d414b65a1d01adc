package io.commprobe.cli.input;

import io.commprobe.Measurement;
import io.commprobe.SweepResult;
import java.util.List;

/** Rejects numbers without a unit that cannot be microseconds. */
final class TimeColumnValidator {
  private static final double MIN_MICROS = 0.005;

  private TimeColumnValidator() {}

  static void check(List<Measurement> measurements) {
    List<Measurement> all = SweepResult.of(measurements).measurements();
    if (all.stream().anyMatch(m -> m.oneWayMicros() < MIN_MICROS)) {
      throw Line.createFileError(
          "its times are too short to be microseconds; "
              + Table.ADD_HEADER
              + " or bytes,one_way_s");
    }
    List<Measurement> sized = all.stream().filter(m -> m.bytes() > 0).toList();
    if (!sized.isEmpty() && (isProportionalAtSmallSizes(sized) || reachesPlateau(sized))) {
      throw Line.createFileError(
          "its second column is shaped like a bandwidth; if it holds times, " + Table.ADD_HEADER);
    }
  }

  // Time is flat over small sizes, where bandwidth is in proportion to the size.
  private static boolean isProportionalAtSmallSizes(List<Measurement> all) {
    List<Measurement> small = all.stream().filter(m -> m.bytes() <= 32).toList();
    double firstRate = all.get(0).bandwidthBytesPerSecond();
    return small.size() >= 4
        && small.get(small.size() - 1).bytes() >= 8 * small.get(0).bytes()
        && small.stream()
            .filter(m -> m.bytes() <= 8 * small.get(0).bytes())
            .allMatch(m -> m.bandwidthBytesPerSecond() < 2 * firstRate);
  }

  // Time that has begun to grow keeps growing, where bandwidth reaches a plateau.
  private static boolean reachesPlateau(List<Measurement> all) {
    Measurement last = all.get(all.size() - 1);
    List<Measurement> smaller = all.stream().filter(m -> m.bytes() <= last.bytes() / 8).toList();
    return last.bytes() >= 1 << 18
        && !smaller.isEmpty()
        && last.oneWayMicros() > 2 * all.get(0).oneWayMicros()
        && last.oneWayMicros() < 1.5 * smaller.get(smaller.size() - 1).oneWayMicros();
  }
}
