package io.commprobe.internal.render;

import io.commprobe.internal.util.Formats;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;

/**
 * One axis of a chart.
 *
 * @param label the quantity and its unit
 * @param low the lower bound
 * @param high the upper bound
 * @param logarithmic whether the scale is logarithmic
 * @param ticks the label of each tick, by value
 */
record Axis(String label, double low, double high, boolean logarithmic, Map<Double, String> ticks) {
  /** Creates an axis once the range of a chart's values is known. */
  interface Scale {
    Axis fitRange(double min, double max);
  }

  private static final int MAX_TICKS = 8;
  private static final int MAX_NAMES = 6;
  private static final int MAX_NAME_LENGTH = 14;
  private static final int[] TICK_MANTISSAS = {1, 2, 5};

  /** Returns a logarithmic axis of message sizes. */
  static Axis forMessageSizes(double min, double max) {
    return createBinary("message size", Formats::formatSize, min, max);
  }

  /** Returns a logarithmic axis with ticks at powers of two. */
  static Axis createBinary(String label, LongFunction<String> format, double min, double max) {
    int first = Math.getExponent(min);
    int last = Math.getExponent(max);
    Map<Double, String> ticks = new TreeMap<>();
    for (int power = first; power <= last; power += (last - first) / MAX_TICKS + 1) {
      ticks.put(Math.scalb(1.0, power), format.apply(1L << power));
    }
    return new Axis(label, Math.scalb(1.0, first) / 1.3, max * 1.3, true, ticks);
  }

  /** Returns a scale whose values are indices of {@code names}. It shows as many names as fit. */
  static Scale forNames(String label, List<String> names) {
    Map<Double, String> ticks = new TreeMap<>();
    for (int index = 0; index < names.size(); index += (names.size() - 1) / MAX_NAMES + 1) {
      ticks.put((double) index, Markup.abbreviateName(names.get(index), MAX_NAME_LENGTH));
    }
    return (min, max) -> new Axis(label, -0.5, names.size() - 0.5, false, ticks);
  }

  static Scale forLogarithms(String label) {
    return (min, max) -> createLogarithmic(label, min, max);
  }

  static Scale forValuesFromZero(String label) {
    return (min, max) -> createLinear(label, 0, max > 0 ? 1.15 * max : 1);
  }

  private static Axis createLogarithmic(String label, double min, double max) {
    double low = min / 1.6;
    double high = max * 1.6;
    int first = (int) Math.max(-30, Math.floor(Math.log10(low)));
    int last = (int) Math.min(30, Math.floor(Math.log10(high)));
    Map<Double, String> ticks = new TreeMap<>();
    for (int power = first; power <= last; power += (last - first) / 12 + 1) {
      for (int i = 0; i < (last - first <= 3 ? TICK_MANTISSAS.length : 1); i++) {
        addTick(TICK_MANTISSAS[i] * Math.pow(10, power), low, high, ticks);
      }
    }
    return new Axis(label, low, high, true, ticks);
  }

  static Axis createLinear(String label, double low, double high) {
    double minStep = (high - low) / MAX_TICKS;
    double decade = Math.pow(10, Math.floor(Math.log10(minStep)));
    double step = 10 * decade;
    for (int mantissa : TICK_MANTISSAS) {
      step = mantissa * decade >= minStep ? Math.min(step, mantissa * decade) : step;
    }
    Map<Double, String> ticks = new TreeMap<>();
    for (int i = 0; i <= MAX_TICKS; i++) {
      addTick((Math.ceil(low / step) + i) * step, low, high, ticks);
    }
    return new Axis(label, low, high, false, ticks);
  }

  private static void addTick(double value, double low, double high, Map<Double, String> ticks) {
    if (value >= low && value <= high) {
      BigDecimal rounded = new BigDecimal(value, MathContext.DECIMAL32);
      ticks.put(value, rounded.stripTrailingZeros().toPlainString());
    }
  }

  /** Returns the position of {@code value} on the axis, clamped to the range 0 to 1. */
  double normalizeValue(double value) {
    double position =
        logarithmic ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
    return position > 0 ? Math.min(1, position) : 0;
  }
}
