package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.EnumMasks;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One measurement of a link.
 *
 * @param link the times, their errors and the flags
 * @param latencyWait the time that both ranks waited for a CPU during the latency's measurement,
 *     over that measurement's duration
 * @param transferWait the same for the transfer times
 * @param spread the median transfer time over the minimum; 1 if not known
 * @param stallRatio the largest ratio of a mean time to its median; 1 if not known
 */
public record LinkObservation(
    Link link, float latencyWait, float transferWait, float spread, float stallRatio) {
  /** The length of one encoded observation. */
  public static final int LONG_COUNT = 6;

  /** Even a sum of a hundred random waits varies by one part in this many. */
  private static final double MAX_WAIT_OVER_SPREAD = 10;

  /** Returns values that were measured elsewhere, of whose noise nothing is known. */
  public static LinkObservation of(Link link) {
    return new LinkObservation(link, 0, 0, 1, 1);
  }

  /** Returns this observation with other flags or times. */
  public LinkObservation withLink(Link other) {
    return new LinkObservation(other, latencyWait, transferWait, spread, stallRatio);
  }

  /** Returns whether the link timed out or corrupted data. */
  public boolean hasFailed() {
    return link.verdict() == Verdict.FAILED;
  }

  /** Returns whether CPU waits can have changed a metric's median. */
  public boolean hasCpuWait(Metric metric) {
    return metric.isSignificantWait(getWait(metric));
  }

  /**
   * Returns the least that a time can have been without the CPU waits. Waits only add time, so a
   * fast value always clears a link, but only this bound can confirm that one is slow. They explain
   * at most their share of a time, and little of one that every message repeats.
   */
  public double getLowerBoundMicros(Metric metric) {
    double share = hasCpuWait(metric) ? Math.min(1, getWait(metric)) : 0;
    double maxShare = metric == Metric.TRANSFER ? MAX_WAIT_OVER_SPREAD * (spread - 1) : 1;
    return metric.getMicros(link) * (1 - Math.min(share, maxShare));
  }

  private float getWait(Metric metric) {
    return metric == Metric.LATENCY ? latencyWait : transferWait;
  }

  /** Returns the observations one after another, to be sent to other ranks. */
  public static long[] encode(List<LinkObservation> observations) {
    LongBuffer out = LongBuffer.allocate(LONG_COUNT * observations.size());
    for (LinkObservation observation : observations) {
      Link link = observation.link;
      int state = EnumMasks.encode(link.flags()) << 1 | (observation.hasFailed() ? 1 : 0);
      out.put(Longs.pack(link.rankA(), link.rankB()))
          .put(Longs.packFloats(link.latencyMicros(), link.latencyError()))
          .put(Longs.packFloats(link.transferMicros(), link.transferError()))
          .put(Longs.pack(Float.floatToIntBits(link.reverseMicros()), state))
          .put(Longs.packFloats(observation.latencyWait, observation.transferWait))
          .put(Longs.packFloats(observation.spread, observation.stallRatio));
    }
    return out.array();
  }

  /** Returns the observations that {@link #encode} was given. */
  public static List<LinkObservation> decode(long[] in) {
    List<LinkObservation> observations = new ArrayList<>();
    for (int offset = 0; offset < in.length; offset += LONG_COUNT) {
      int state = Longs.getLow(in[offset + 3]);
      Link link =
          new Link(
              Longs.getHigh(in[offset]),
              Longs.getLow(in[offset]),
              Longs.getHighFloat(in[offset + 1]),
              Longs.getHighFloat(in[offset + 2]),
              Longs.getHighFloat(in[offset + 3]),
              Longs.getLowFloat(in[offset + 1]),
              Longs.getLowFloat(in[offset + 2]),
              (state & 1) == 1 ? Verdict.FAILED : Verdict.OK,
              EnumMasks.decode(Link.Flag.class, state >> 1));
      observations.add(
          new LinkObservation(
              link,
              Longs.getHighFloat(in[offset + 4]),
              Longs.getLowFloat(in[offset + 4]),
              Longs.getHighFloat(in[offset + 5]),
              Longs.getLowFloat(in[offset + 5])));
    }
    return observations;
  }
}
