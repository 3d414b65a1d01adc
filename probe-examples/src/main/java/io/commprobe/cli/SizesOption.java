package io.commprobe.cli;

import io.commprobe.internal.util.Checks;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The {@code --sizes} option: a list of message sizes and size ranges. */
final class SizesOption {
  /** Both bounds and the powers of two between them. A single size has equal bounds. */
  record Range(long fromBytes, long toBytes) {
    LongStream streamSizes() {
      LongStream powers = LongStream.range(0, Long.SIZE - 1).map(exponent -> 1L << exponent);
      return LongStream.concat(
              LongStream.of(fromBytes, toBytes),
              powers.filter(bytes -> bytes > fromBytes && bytes < toBytes))
          .sorted()
          .distinct();
    }
  }

  /** Parses {@code SIZE} or {@code SIZE..SIZE}. */
  static final class RangeConverter implements ITypeConverter<Range> {
    @Override
    public Range convert(String text) {
      String[] bounds = text.split("\\.\\.", -1);
      if (bounds.length > 2 || bounds[0].isBlank() || bounds[bounds.length - 1].isBlank()) {
        throw new TypeConversionException(
            "'" + text + "' is not a size or a range; expected a form such as 4KiB or 1KiB..4MiB");
      }
      Converters.Size converter = new Converters.Size();
      Range range =
          new Range(converter.convert(bounds[0]), converter.convert(bounds[bounds.length - 1]));
      if (range.fromBytes > range.toBytes) {
        throw new TypeConversionException(
            "the range '" + text + "' must start at its smaller size");
      }
      return range;
    }
  }

  @Option(
      names = "--sizes",
      paramLabel = "SIZE",
      split = ",",
      converter = RangeConverter.class,
      description =
          "Message sizes, such as 8,4KiB, or ranges, such as 1KiB..4MiB: both bounds and the "
              + "powers of two between them.")
  List<Range> ranges = new ArrayList<>();

  boolean isPresent() {
    return !ranges.isEmpty();
  }

  /** Returns the sizes, or throws {@code BAD_INPUT} if one is out of range. */
  long[] toArray() {
    for (Range range : ranges) {
      Checks.requireMessageSize(range.fromBytes);
      Checks.requireMessageSize(range.toBytes);
    }
    return ranges.stream().flatMapToLong(Range::streamSizes).distinct().toArray();
  }
}
