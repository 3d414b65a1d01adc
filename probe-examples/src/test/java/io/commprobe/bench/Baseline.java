package io.commprobe.bench;

import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.internal.stats.OrderStatistics;
import java.util.List;

/** The C loops of baseline.c, on a job of two ranks. The property "baseline" names the library. */
final class Baseline {
  private static final int BATCH_COUNT = 11;

  /** For batches of a millisecond and more, as windows of large messages are. */
  private static final int LONG_BATCH_COUNT = 3;

  private static final List<Mode> MODES = List.of(Mode.PING_PONG, Mode.STREAM, Mode.BIDIRECTIONAL);

  static {
    System.load(System.getProperty("baseline"));
  }

  private Baseline() {}

  private static native void timeBatches(int mode, int bytes, int repetitions, double[] micros);

  static native int nextCommunicator();

  /** Measures the same thing in C at once, and returns the measurement's time over C's. */
  static double measureRatio(Measurement measurement) {
    return measureRatio(measurement, MODES.indexOf(measurement.conditions().mode()));
  }

  /** The same against a C ping-pong that polls non-blocking calls. */
  static double measureRatioToPolled(Measurement measurement) {
    return measureRatio(measurement, MODES.size());
  }

  private static double measureRatio(Measurement measurement, int loop) {
    boolean longBatches =
        measurement.conditions().mode() != Mode.PING_PONG && measurement.bytes() >= 1 << 20;
    double[] micros = new double[longBatches ? LONG_BATCH_COUNT : BATCH_COUNT];
    timeBatches(
        loop, measurement.bytes(), BenchmarkOutput.getRepetitionsPerBatch(measurement), micros);
    return measurement.oneWayMicros() / OrderStatistics.computeMedian(micros);
  }
}
