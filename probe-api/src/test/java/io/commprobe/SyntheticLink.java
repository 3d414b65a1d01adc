package io.commprobe;

import io.commprobe.internal.fit.RefinementPlanner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** A link with known segments, whose sweep calls {@link RefinementPlanner} as a live one does. */
record SyntheticLink(String name, List<LinearFit> lines) {
  static final int[] POWERS_OF_TWO = IntStream.rangeClosed(0, 22).map(i -> 1 << i).toArray();

  static final SyntheticLink STRAIGHT = of("straight", 0, 2, 1000);
  static final SyntheticLink SHARED_MEMORY =
      of("1.7x jump at 4040 B", 0, 0.4, 3000, 4040, 2.6, 10_000);
  static final SyntheticLink NETWORK = of("1.5x jump at 64 KiB", 0, 12, 800, 65_536, 85, 1150);
  static final SyntheticLink TWO_JUMPS =
      of("jumps at 1000 and 50,000 B", 0, 1, 500, 1000, 4, 1500, 50_000, 50, 3000);
  static final SyntheticLink DROP = of("drop to 0.5x at 20,000 B", 0, 2, 1000, 20_000, 6, 4000);
  static final List<SyntheticLink> ALL = List.of(STRAIGHT, SHARED_MEMORY, NETWORK, TWO_JUMPS, DROP);

  /** Takes three values for each segment: its first size, its latency in µs, and its MB/s. */
  static SyntheticLink of(String name, double... values) {
    List<LinearFit> lines = new ArrayList<>();
    for (int i = 0; i < values.length; i += 3) {
      long to = i + 3 < values.length ? (long) values[i + 3] - 1 : 1 << 30;
      lines.add(new LinearFit(values[i + 1], 1 / values[i + 2], (long) values[i], to, 0, 0, 0));
    }
    return new SyntheticLink(name, lines);
  }

  double getMicros(int bytes) {
    LinearFit line = lines.stream().filter(l -> bytes <= l.toBytes()).findFirst().orElseThrow();
    return line.predictMicros(bytes);
  }

  List<Measurement> measureSizes(int[] sizes, double noise, Random random) {
    List<Measurement> points = new ArrayList<>();
    for (int bytes : sizes) {
      points.add(Measurement.of(bytes, getMicros(bytes) * Math.exp(noise * random.nextGaussian())));
    }
    return points;
  }

  List<Measurement> measureExactly(int... sizes) {
    return measureSizes(sizes, 0, new Random(0));
  }

  List<Measurement> createExactTable() {
    return measureExactly(POWERS_OF_TWO);
  }

  /** Measures the powers of two, then the sizes that the planner selects. */
  List<Measurement> runSweep(double noise, long seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<Measurement> points = measureSizes(POWERS_OF_TWO, noise, random);
    for (int round = 0; round < RefinementPlanner.MAX_ROUNDS; round++) {
      points.addAll(measureSizes(selectNextSizes(points), noise, random));
    }
    return points;
  }

  static int[] selectNextSizes(List<Measurement> points) {
    return callPlanner(points, RefinementPlanner::selectNextSizes);
  }

  static int[] selectConfirmingSizes(List<Measurement> points) {
    return callPlanner(points, RefinementPlanner::selectConfirmingSizes);
  }

  static int[] findSpikeCandidates(List<Measurement> points) {
    return callPlanner(points, RefinementPlanner::findSpikeCandidates);
  }

  /** Multiplies the time at {@code index} by {@code factor}, and returns {@code points}. */
  static List<Measurement> scaleTime(List<Measurement> points, int index, double factor) {
    Measurement point = points.get(index);
    points.set(index, Measurement.of(point.bytes(), factor * point.oneWayMicros()));
    return points;
  }

  private static int[] callPlanner(
      List<Measurement> points, BiFunction<int[], double[], int[]> method) {
    List<Measurement> sorted =
        points.stream().sorted(Comparator.comparingInt(Measurement::bytes)).toList();
    return method.apply(
        sorted.stream().mapToInt(Measurement::bytes).toArray(),
        sorted.stream().mapToDouble(Measurement::oneWayMicros).toArray());
  }
}
