package io.commprobe.cli.input;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The units of time and of data rate, in the names of columns and in options. */
public final class Units {
  /**
   * A unit of data rate.
   *
   * @param scale the value of its prefix, such as 1e6 or 2^20
   * @param bits whether it counts bits and not bytes
   */
  public record Rate(double scale, boolean bits) {
    /** Returns the value of this unit. */
    public double getBytesPerSecond() {
      return bits ? scale / 8 : scale;
    }
  }

  private static final Map<String, Double> MICROS_PER_UNIT = new HashMap<>();

  static {
    Map.of("n nano", 1e-3, "u micro", 1.0, "m milli", 1e3, "", 1e6)
        .forEach(
            (prefixes, micros) -> {
              for (String prefix : prefixes.split(" ", -1)) {
                Stream.of("s", "sec", "secs", "second", "seconds")
                    .forEach(noun -> MICROS_PER_UNIT.put(prefix + noun, micros));
              }
            });
  }

  // A prefix, bits or bytes, and "per second".
  private static final Pattern RATE =
      Pattern.compile(
          "(?i)(?<![a-z])(?:([kmgt])(?:ilo|ega|iga|(i))?)?(b(?:its?|ytes?)?)(?:[ _-]?(?:/|per|p)[ _-]?|[ _-]|(?<=[kmgt]b))s(?:ec|econd)?(?![a-z])");
  private static final Pattern WORD_BOUNDARY = Pattern.compile("(?<=[a-z]{2})(?=[A-Z])");

  private Units() {}

  /** Returns the microseconds in a unit such as ns, usec or milliseconds. */
  public static Optional<Double> findMicros(String unit) {
    String word = unit.toLowerCase(Locale.ROOT).replace('\u00b5', 'u').replace('\u03bc', 'u');
    return Optional.ofNullable(MICROS_PER_UNIT.get(word));
  }

  /** Returns the first unit of data rate in {@code text}, such as Gbit/s or mb_per_s. */
  public static Optional<Rate> findRate(String text) {
    Matcher unit = RATE.matcher(WORD_BOUNDARY.matcher(text).replaceAll(" "));
    // In capitals, "MBPS" could be either.
    if (!unit.find() || unit.group().matches(".BPS")) {
      return Optional.empty();
    }
    // "Mb/s" and "mbps" are bits; "MB/s", "mb_per_s" and the title case "Mb_Per_S" are bytes.
    boolean bits =
        unit.group(3).toLowerCase(Locale.ROOT).startsWith("bit")
            || unit.group().matches(".?i?bps|b/s.*|[KMGT]i?b(?!yte|.?[PS]).*");
    int power =
        unit.group(1) == null ? 0 : 1 + "kmgt".indexOf(unit.group(1).toLowerCase(Locale.ROOT));
    return Optional.of(new Rate(Math.pow(unit.group(2) == null ? 1000 : 1024, power), bits));
  }
}
