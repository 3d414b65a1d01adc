package io.commprobe.cli;

import io.commprobe.cli.input.Units;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.Longs;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses the values of options. */
final class Converters {
  private static final Pattern QUANTITY =
      Pattern.compile("([+-]?\\d*\\.?\\d+(?:[eE][+-]?\\d{1,3})?)\\s*(.*)");
  private static final Map<String, Long> BYTES_PER_UNIT =
      Map.of(
          "",
          1L,
          "b",
          1L,
          "kb",
          1_000L,
          "mb",
          1_000_000L,
          "gb",
          1_000_000_000L,
          "kib",
          1L << 10,
          "mib",
          1L << 20,
          "gib",
          1L << 30);

  /** Parses a size such as 100, 4KiB or 1.5MB. The API validates its range. */
  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      Matcher size = QUANTITY.matcher(text.strip());
      Long unitBytes =
          size.matches() ? BYTES_PER_UNIT.get(size.group(2).toLowerCase(Locale.ROOT)) : null;
      if (unitBytes == null) {
        throw createError(
            text, "a size; expected bytes, or a number with KiB, MiB, GiB, kB, MB or GB");
      }
      try {
        return Longs.parseProduct(size.group(1), unitBytes);
      } catch (ArithmeticException e) {
        throw createError(text, "a whole number of bytes below 2^63");
      }
    }
  }

  /** Parses a rate such as 100Gbit/s, 400mbit or 11GB/s, as bytes per second. */
  static final class Rate implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      String expected = "a rate, such as 100Gbit/s, 11GB/s or 900MiB/s";
      return parsePositive(text, expected, Rate::findScale);
    }

    private static Optional<Double> findScale(String unit) {
      // "gb/s" could mean bits or bytes.
      boolean valid =
          unit.matches("(?i)([kmg]i?)?(bits?|bytes?|b)(/s|/sec|ps)?")
              && !unit.matches("[kmg]i?b(/s|/sec)?");
      return Units.findRate(unit + "/s").filter(rate -> valid).map(Units.Rate::getBytesPerSecond);
    }
  }

  /** Parses a time such as 2us, as microseconds. */
  static final class Time implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      return parsePositive(text, "a time, such as 800ns, 2us or 0.1ms", Units::findMicros);
    }
  }

  /** Parses a percentage, as a fraction. 0.15 could be a fraction, and 1.15 a factor. */
  static final class Tolerance implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      double fraction = parsePercentage(text, value -> value < 2 && value != 1);
      if (fraction == 0) {
        throw createError(text, "a percentage above 0");
      }
      return fraction;
    }
  }

  /** Parses a percentage, as a fraction. 0.15 could be a fraction. */
  static final class Threshold implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      return parsePercentage(text, value -> value > 0 && value < 1);
    }
  }

  private Converters() {}

  /** Returns a parser of constants in any letter case, with or without their hyphens. */
  static <E extends Enum<E>> ITypeConverter<E> createConstantParser(Class<E> type) {
    return text -> {
      List<E> constants = List.of(type.getEnumConstants());
      for (E constant : constants) {
        if (constant.name().replace("_", "").equalsIgnoreCase(text.replaceAll("[-_]", ""))) {
          return constant;
        }
      }
      List<String> names = constants.stream().map(Formats::formatConstant).toList();
      throw createError(
          text,
          "a "
              + type.getSimpleName().toLowerCase(Locale.ROOT)
              + "; expected "
              + String.join(", ", names));
    };
  }

  private static double parsePositive(
      String text, String expected, Function<String, Optional<Double>> findScale) {
    Matcher quantity = QUANTITY.matcher(text.strip());
    double value =
        quantity.matches()
            ? Double.parseDouble(quantity.group(1)) * findScale.apply(quantity.group(2)).orElse(0.0)
            : 0;
    if (!(value > 0 && Double.isFinite(value))) {
      throw createError(text, expected + ", above 0");
    }
    return value;
  }

  private static double parsePercentage(String text, DoublePredicate isAmbiguous) {
    if (!text.matches("\\s*\\d*\\.?\\d+\\s*%?\\s*")) {
      throw createError(text, "a percentage, such as 10 or 2.5%");
    }
    double value = Double.parseDouble(text.replace("%", ""));
    if (!text.contains("%") && isAmbiguous.test(value)) {
      throw new TypeConversionException(
          "'"
              + text
              + "' could be a percentage or a ratio; a percentage is written with %, like 15%");
    }
    return value / 100;
  }

  private static TypeConversionException createError(String text, String expected) {
    return new TypeConversionException("'" + text + "' is not " + expected);
  }
}
