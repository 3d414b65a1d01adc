package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.monitor.LinkEvent.Speed;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * An observation beside the times that it is compared with, which are 0 if there are none.
 *
 * @param isOwnBaseline false if those times are from other links, since this one has had none
 * @param round the number of rounds before its own, or {@link #ALONE} for a retest
 */
record Sample(
    LinkObservation observation,
    float baselineLatencyMicros,
    float baselineTransferMicros,
    boolean isOwnBaseline,
    long round) {
  static final int LENGTH = LinkObservation.LONG_COUNT + 2;
  static final long ALONE = -1;

  static Sample of(LinkObservation observation, long round) {
    return new Sample(observation, 0, 0, false, round);
  }

  /** Returns a sample without values, of a link that has failed in the way that a flag tells. */
  static Sample createFailed(int rank, int peer, Link.Flag failure) {
    Link link = Link.failed(Math.min(rank, peer), Math.max(rank, peer));
    return of(LinkObservation.of(link.withFlag(failure, true)), ALONE);
  }

  static Sample read(LongBuffer input) {
    long[] values = new long[LinkObservation.LONG_COUNT];
    long baselines = input.get(values).get();
    long origin = input.get();
    return new Sample(
        LinkObservation.decode(values).get(0),
        Longs.getHighFloat(baselines),
        Longs.getLowFloat(baselines),
        (origin & 1) == 1,
        origin >> 1);
  }

  long[] encode() {
    long baselines = Longs.packFloats(baselineLatencyMicros, baselineTransferMicros);
    return Longs.concat(
        LinkObservation.encode(List.of(observation)),
        new long[] {baselines, round << 1 | (isOwnBaseline ? 1 : 0)});
  }

  void write(LongStream.Builder output) {
    Arrays.stream(encode()).forEach(output::add);
  }

  int rankA() {
    return observation.link().rankA();
  }

  int rankB() {
    return observation.link().rankB();
  }

  RankPair getPair() {
    return RankPair.of(observation.link());
  }

  boolean hasFailed() {
    return observation.hasFailed();
  }

  boolean isCorrupted() {
    return observation.link().hasFlag(Link.Flag.CORRUPTED);
  }

  Sample withBaseline(double latencyMicros, double transferMicros, boolean isOwn) {
    return new Sample(observation, (float) latencyMicros, (float) transferMicros, isOwn, round);
  }

  double getMicros(Metric metric) {
    return metric.getMicros(observation.link());
  }

  double getBaselineMicros(Metric metric) {
    return metric == Metric.LATENCY ? baselineLatencyMicros : baselineTransferMicros;
  }

  /** Returns a metric's time over its baseline, or 1 without one. */
  double computeSlowdown(Metric metric) {
    return getBaselineMicros(metric) == 0 ? 1 : getMicros(metric) / getBaselineMicros(metric);
  }

  /** Returns the slowdown of the worse metric, or infinity for a failure. */
  double computeSlowdown() {
    return hasFailed()
        ? Double.POSITIVE_INFINITY
        : Math.max(computeSlowdown(Metric.LATENCY), computeSlowdown(Metric.TRANSFER));
  }

  Speed getSpeed(int bytes) {
    return new Speed(
        getMicros(Metric.LATENCY), Link.toBytesPerSecond(bytes, getMicros(Metric.TRANSFER)));
  }

  Speed getBaselineSpeed(int bytes) {
    return new Speed(baselineLatencyMicros, Link.toBytesPerSecond(bytes, baselineTransferMicros));
  }
}
