package io.commprobe.cli;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses a positive number that is followed by a unit. */
abstract class QuantityConverter implements ITypeConverter<Double> {
  /** Parses a rate such as 100Gbit/s or 11GB/s, as bytes per second. */
  static final class Rate extends QuantityConverter {
    Rate() {
      super("a rate, such as 100Gbit/s, 11GB/s or 900MiB/s");
    }

    @Override
    double getScale(String unit) {
      Matcher matcher =
          Pattern.compile("(?i)([kmg]i?)?(bits?|bytes?|b)(/s|/sec|ps)?").matcher(unit);
      // "gb/s" could mean bits or bytes.
      if (!matcher.matches() || unit.matches("[kmg]i?b(/s|/sec)?")) {
        return 0;
      }
      String base = matcher.group(2);
      boolean bits = base.equals("b") || base.toLowerCase(Locale.ROOT).startsWith("bit");
      return SizeConverter.getUnitBytes(Objects.toString(matcher.group(1), "") + "b")
          / (bits ? 8.0 : 1);
    }
  }

  /** Parses a time such as 2us, as microseconds. */
  static final class Time extends QuantityConverter {
    Time() {
      super("a time, such as 800ns, 2us or 0.1ms");
    }

    @Override
    double getScale(String unit) {
      return switch (unit.toLowerCase(Locale.ROOT).replaceAll("secs?$", "s")) {
        case "ns" -> 1e-3;
        case "us", "\u00b5s", "\u03bcs" -> 1;
        case "ms" -> 1e3;
        case "s" -> 1e6;
        default -> 0;
      };
    }
  }

  /** Parses a percentage such as 10 or 10%, as a fraction. */
  static final class Percentage extends QuantityConverter {
    Percentage() {
      super("a percentage, such as 10 or 10%");
    }

    @Override
    double getScale(String unit) {
      return unit.isEmpty() || unit.equals("%") ? 0.01 : 0;
    }

    @Override
    public Double convert(String text) {
      double fraction = super.convert(text);
      // 0.15 could be a fraction, as in the Java API, and 1.15 a factor.
      if (!text.contains("%") && fraction < 0.02 && fraction != 0.01) {
        throw new TypeConversionException(
            "'" + text + "' could be a percentage or a ratio; write a percentage with %, like 15%");
      }
      return fraction;
    }
  }

  private final String expected;

  QuantityConverter(String expected) {
    this.expected = expected;
  }

  /** Returns the value of one unit, or 0 if the unit is unknown or ambiguous. */
  abstract double getScale(String unit);

  @Override
  public Double convert(String text) {
    Matcher matcher =
        Pattern.compile("(\\d*\\.?\\d+(?:[eE][+-]?\\d+)?)\\s*(.*)").matcher(text.strip());
    double value =
        matcher.matches() ? Double.parseDouble(matcher.group(1)) * getScale(matcher.group(2)) : 0;
    if (value == 0 || Double.isInfinite(value)) {
      throw new TypeConversionException("'" + text + "' is not " + expected + ", above 0");
    }
    return value;
  }
}
