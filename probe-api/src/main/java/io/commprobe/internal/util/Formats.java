package io.commprobe.internal.util;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Numbers and names as text, the same in every locale. */
public final class Formats {
  private Formats() {}

  /** Returns a number with four significant digits, or more if its integer part has more. */
  public static String formatNumber(double value) {
    return formatNumber(value, 4);
  }

  /** Returns a number with at least this many significant digits, and no exponent. */
  public static String formatNumber(double value, int digits) {
    if (value == 0) {
      return "0";
    }
    int integerDigits = (int) Math.floor(Math.log10(Math.abs(value))) + 1;
    return formatFixed(value, Math.max(0, digits - integerDigits));
  }

  /** Returns a number with this many decimals. */
  public static String formatFixed(double value, int decimals) {
    if (!Double.isFinite(value)) {
      return String.valueOf(value);
    }
    double scaled = value * Math.pow(10, decimals);
    if (Math.abs(scaled) >= 1e15) {
      return BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP).toPlainString();
    }
    // Java 25 takes 50 ms to initialize BigDecimal.
    long rounded = Math.round(scaled);
    String digits = Long.toString(Math.abs(rounded));
    StringBuilder text = new StringBuilder(rounded < 0 ? "-" : "");
    text.append("0".repeat(Math.max(0, decimals + 1 - digits.length()))).append(digits);
    return (decimals == 0 ? text : text.insert(text.length() - decimals, '.')).toString();
  }

  /** Returns a time with its unit. */
  public static String formatMicros(double micros) {
    return formatNumber(micros) + " us";
  }

  /** Returns a bandwidth in MB/s, without the unit. */
  public static String formatMegabytes(double bytesPerSecond) {
    return formatNumber(bytesPerSecond / 1e6);
  }

  /** Returns a bandwidth with its unit. */
  public static String formatBandwidth(double bytesPerSecond) {
    return formatMegabytes(bytesPerSecond) + " MB/s";
  }

  /** Returns 0.05 as "5.0%". */
  public static String formatPercent(double fraction) {
    return formatFixed(100 * fraction, 1) + "%";
  }

  /** Returns an exact size, in the largest binary unit that divides it. */
  public static String formatSize(long bytes) {
    int power = bytes == 0 ? 0 : Math.min(3, Long.numberOfTrailingZeros(bytes) / 10);
    return (bytes >> (10 * power)) + (power == 0 ? " B" : " " + "KMG".charAt(power - 1) + "iB");
  }

  /** Returns "rank 3 (node1)", or "rank 3" if the host name is empty. */
  public static String formatRank(int rank, String host) {
    return "rank " + rank + (host.isEmpty() ? "" : " (" + host + ")");
  }

  /** Returns the message for a wait of {@code waiter} for {@code peer} that timed out. */
  public static String formatTimeout(String waiter, String peer, long timeoutNanos, String phase) {
    return waiter
        + " had no answer from "
        + peer
        + " within the timeout of "
        + timeoutNanos / 1e9
        + " s, "
        + phase;
  }

  /** Returns "1 link" or "2 links". */
  public static String formatCount(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Returns the first {@code maxCount} items, as in "a, b, c and 5 more". */
  public static String formatList(List<?> items, int maxCount) {
    return items.stream().limit(maxCount).map(String::valueOf).collect(Collectors.joining(", "))
        + (items.size() > maxCount ? " and " + (items.size() - maxCount) + " more" : "");
  }

  /** Returns {@code PING_PONG} as "ping-pong". */
  public static String formatConstant(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns text on one line, with control and format characters as Unicode escapes. */
  public static String escapeControlCharacters(String text) {
    if (isPrintableAscii(text)) {
      return text;
    }
    StringBuilder escaped = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            c -> {
              switch (Character.getType(c)) {
                case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR ->
                    escaped.append(String.format(Locale.ROOT, "\\u%04x", c));
                default -> escaped.appendCodePoint(c);
              }
            });
    return escaped.toString();
  }

  private static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~') {
        return false;
      }
    }
    return true;
  }
}
