package io.commprobe.internal.pair;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.EnumMasks;
import io.commprobe.internal.util.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Carries the leader's result to the other ranks, leaving out what they know already. It fills an
 * array of longs, since the JDK's data streams would give the JIT dozens of methods to compile.
 */
final class SweepCodec {
  private long[] fields;
  private int position;

  private SweepCodec(long[] fields) {
    this.fields = fields;
  }

  static byte[] encode(SweepResult sweep) {
    SweepCodec out = new SweepCodec(new long[0]);
    out.writeLongs(sweep.conditions().time().toEpochMilli());
    out.writeText(sweep.conditions().library());
    out.writeText(sweep.conditions().path());
    out.writeText(sweep.conditions().jvm());
    out.writeMeasurements(sweep.measurements());
    out.writeMeasurements(sweep.refinements());
    return Longs.encode(Arrays.copyOf(out.fields, out.position));
  }

  static SweepResult decode(byte[] bytes, Endpoint self, PairRequest request) {
    SweepCodec in = new SweepCodec(Longs.decode(bytes));
    Conditions local =
        self.createConditions(
            List.of(request.from(), request.to()), request.mode(), in.readLongs(1)[0]);
    Conditions conditions =
        new Conditions(
            in.readText(),
            in.readText(),
            in.readText(),
            local.ranks(),
            local.hosts(),
            local.time(),
            local.mode(),
            local.options(),
            local.commprobeVersion());
    List<Measurement> measurements = in.readMeasurements(conditions);
    List<Integer> unreached = request.sizes().subList(measurements.size(), request.sizes().size());
    return SweepResult.of(measurements, in.readMeasurements(conditions), unreached);
  }

  private void writeLongs(long... values) {
    if (position + values.length > fields.length) {
      fields = Arrays.copyOf(fields, 2 * position + values.length);
    }
    System.arraycopy(values, 0, fields, position, values.length);
    position += values.length;
  }

  private long[] readLongs(int count) {
    long[] values = new long[count];
    System.arraycopy(fields, position, values, 0, count);
    position += count;
    return values;
  }

  private void writeText(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    writeLongs(bytes.length);
    writeLongs(Longs.decode(Arrays.copyOf(bytes, (bytes.length / Long.BYTES + 1) * Long.BYTES)));
  }

  private String readText() {
    int length = (int) readLongs(1)[0];
    return new String(Longs.encode(readLongs(length / Long.BYTES + 1)), 0, length, UTF_8);
  }

  private void writeMeasurements(List<Measurement> measurements) {
    writeLongs(measurements.size());
    for (Measurement measurement : measurements) {
      RoundTrips trips = measurement.roundTrips();
      long[] timestamps = new long[2 * trips.count()];
      for (int i = 0; i < trips.count(); i++) {
        timestamps[i] = trips.startNanos(i);
        timestamps[trips.count() + i] = trips.endNanos(i);
      }
      writeLongs(
          measurement.bytes(),
          measurement.reverse().isPresent() ? 1 : 0,
          trips.count(),
          EnumMasks.encode(measurement.caveats()),
          measurement.verifiedMessages());
      writeTiming(measurement.timing());
      if (measurement.reverse().isPresent()) {
        writeTiming(measurement.reverse().get());
      }
      writeLongs(timestamps);
    }
  }

  private List<Measurement> readMeasurements(Conditions conditions) {
    List<Measurement> measurements = new ArrayList<>();
    for (long remaining = readLongs(1)[0]; remaining > 0; remaining--) {
      long[] header = readLongs(5);
      int tripCount = (int) header[2];
      measurements.add(
          new Measurement(
              (int) header[0],
              readTiming(),
              header[1] != 0 ? Optional.of(readTiming()) : Optional.empty(),
              RoundTrips.of(readLongs(tripCount), readLongs(tripCount)),
              EnumMasks.decode(Caveat.class, header[3]),
              conditions,
              (int) header[4]));
    }
    return measurements;
  }

  private void writeTiming(Timing timing) {
    writeLongs(
        Double.doubleToRawLongBits(timing.medianMicros()),
        Double.doubleToRawLongBits(timing.lowMicros()),
        Double.doubleToRawLongBits(timing.highMicros()),
        Double.doubleToRawLongBits(timing.minMicros()),
        Double.doubleToRawLongBits(timing.meanMicros()),
        timing.samples(),
        timing.repetitions());
  }

  private Timing readTiming() {
    long[] values = readLongs(7);
    return new Timing(
        Double.longBitsToDouble(values[0]),
        Double.longBitsToDouble(values[1]),
        Double.longBitsToDouble(values[2]),
        Double.longBitsToDouble(values[3]),
        Double.longBitsToDouble(values[4]),
        (int) values[5],
        values[6]);
  }
}
