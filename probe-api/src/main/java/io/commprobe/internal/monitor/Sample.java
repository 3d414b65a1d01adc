package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.monitor.LinkEvent.Speed;
import io.commprobe.monitor.LinkSample;
import java.nio.LongBuffer;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A link's times beside the times that they are judged against. The times are 0 if the link failed,
 * and the references are 0 if there are none.
 */
record Sample(
    int rankA,
    int rankB,
    float latencyMicros,
    float transferMicros,
    float referenceLatencyMicros,
    float referenceTransferMicros,
    long round) {

  /** Shared memory varies by this much when the system moves a rank to another core. */
  private static final double LATENCY_SLACK_MICROS = 1;

  static Sample createFailed(int rankA, int rankB, long round) {
    return new Sample(Math.min(rankA, rankB), Math.max(rankA, rankB), 0, 0, 0, 0, round);
  }

  static Sample read(LongBuffer input) {
    long pair = input.get();
    long times = input.get();
    long references = input.get();
    return new Sample(
        Longs.getHigh(pair),
        Longs.getLow(pair),
        Longs.getHighFloat(times),
        Longs.getLowFloat(times),
        Longs.getHighFloat(references),
        Longs.getLowFloat(references),
        input.get());
  }

  void write(LongStream.Builder output) {
    output
        .add(getPair())
        .add(Longs.packFloats(latencyMicros, transferMicros))
        .add(Longs.packFloats(referenceLatencyMicros, referenceTransferMicros))
        .add(round);
  }

  long getPair() {
    return Longs.pack(rankA, rankB);
  }

  boolean hasFailed() {
    return latencyMicros == 0;
  }

  /** Returns this sample with shorter times, but none below its reference. */
  Sample subtract(double latencyDelayMicros, double transferDelayMicros) {
    return hasFailed() || referenceLatencyMicros == 0
        ? this
        : withTimes(
            Math.max(referenceLatencyMicros, latencyMicros - latencyDelayMicros),
            Math.max(referenceTransferMicros, transferMicros - transferDelayMicros));
  }

  Sample withTimes(double newLatencyMicros, double newTransferMicros) {
    return new Sample(
        rankA,
        rankB,
        (float) newLatencyMicros,
        (float) newTransferMicros,
        referenceLatencyMicros,
        referenceTransferMicros,
        round);
  }

  double getMicros(Metric metric) {
    return metric == Metric.LATENCY ? latencyMicros : transferMicros;
  }

  double getReferenceMicros(Metric metric) {
    return metric == Metric.LATENCY ? referenceLatencyMicros : referenceTransferMicros;
  }

  /** Returns how many times worse than its reference a metric is. */
  double computeSlowdown(Metric metric) {
    if (hasFailed()) {
      return Double.POSITIVE_INFINITY;
    }
    if (referenceLatencyMicros == 0) {
      return 1;
    }
    if (metric == Metric.LATENCY) {
      return (latencyMicros - LATENCY_SLACK_MICROS) / referenceLatencyMicros;
    }
    // The latency is part of the transfer time, and would hide some of a loss of bandwidth.
    double payloadMicros =
        Math.max(referenceTransferMicros - referenceLatencyMicros, referenceTransferMicros / 2);
    return 1 + (transferMicros - referenceTransferMicros) / payloadMicros;
  }

  /** Returns the slowdown of the worse metric. */
  double computeSlowdown() {
    return Math.max(computeSlowdown(Metric.LATENCY), computeSlowdown(Metric.TRANSFER));
  }

  Speed getSpeed(int bytes) {
    return new Speed(latencyMicros, Link.toBytesPerSecond(bytes, transferMicros));
  }

  Speed getReferenceSpeed(int bytes) {
    return new Speed(referenceLatencyMicros, Link.toBytesPerSecond(bytes, referenceTransferMicros));
  }

  LinkSample toLinkSample(List<String> hostOfEachRank, int bytes) {
    return new LinkSample(
        rankA,
        rankB,
        hostOfEachRank.get(rankA),
        hostOfEachRank.get(rankB),
        getSpeed(bytes),
        getReferenceSpeed(bytes),
        round,
        java.time.Duration.ZERO,
        false);
  }
}
