package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Link;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The links that a diagnosis works on, in a deterministic order. Observations are only added. */
public final class ObservationSet {
  /** Bounds the diagnosing rank's memory; it holds all pairs of 724 hosts in about 50 MB. */
  private static final int MAX_SAMPLED_LINKS = 1 << 18;

  /** Passes every link of a test to a consumer. It may be called several times. */
  public interface Source {
    void forEach(Consumer<LinkHistory> action);
  }

  private final Map<RankPair, LinkHistory> histories = new LinkedHashMap<>();
  private long omittedCount;

  /** Returns all links, or of a very large test a uniform sample of each kind of link. */
  public static ObservationSet sample(Source source, HostIndex hosts) {
    List<List<LinkHistory>> reservoirs = List.of(new ArrayList<>(), new ArrayList<>());
    long[] counts = new long[reservoirs.size()];
    SplittableRandom random = new SplittableRandom(0);
    source.forEach(
        history -> {
          int kind = hosts.isSameHost(history.getLink().rankA(), history.getLink().rankB()) ? 0 : 1;
          long index = random.nextLong(++counts[kind]);
          if (counts[kind] <= MAX_SAMPLED_LINKS) {
            reservoirs.get(kind).add(history);
          } else if (index < MAX_SAMPLED_LINKS) {
            reservoirs.get(kind).set((int) index, history);
          }
        });
    ObservationSet set = new ObservationSet();
    reservoirs.forEach(reservoir -> reservoir.forEach(set::add));
    set.omittedCount = counts[0] + counts[1] - set.histories.size();
    return set;
  }

  /** Adds a link, unless the set has it. */
  public void add(LinkHistory history) {
    histories.putIfAbsent(history.getPair(), history);
  }

  /** Adds a measurement in isolation. */
  public void addRetest(LinkObservation retest) {
    histories.compute(
        RankPair.of(retest.link()),
        (pair, history) ->
            history == null ? LinkHistory.ofRetest(retest) : history.addRetest(retest));
  }

  /** Returns whether this is a sample. */
  boolean isSample() {
    return omittedCount > 0;
  }

  /** Adds the links that the sample left out and that match a predicate, as far as they fit. */
  void addOmitted(Source source, Predicate<LinkHistory> predicate) {
    int maxSize = histories.size() + MAX_SAMPLED_LINKS;
    source.forEach(
        history -> {
          if (histories.size() < maxSize && predicate.test(history)) {
            add(history);
          }
        });
  }

  /** Passes on the links of this set, and then those of the source that it left out. */
  void forEachIncludingOmitted(Source source, Consumer<LinkHistory> action) {
    histories.values().forEach(action);
    if (isSample()) {
      source.forEach(
          history -> {
            if (find(history.getPair()) == null) {
              action.accept(history);
            }
          });
    }
  }

  /**
   * Returns a percentile of the times of each host's links to other hosts, or in a job on one host
   * of all links. A host without any value is left out.
   */
  public static Map<Integer, Double> computeHostMicros(
      Collection<LinkHistory> links, HostIndex hosts, Metric metric, double fraction) {
    GroupedValues<Integer> times = new GroupedValues<>();
    for (LinkHistory history : links) {
      Link link = history.getLink();
      if (history.hasValue(metric)
          && (!hosts.isSameHost(link.rankA(), link.rankB()) || hosts.countHosts() == 1)) {
        times.add(hosts.getHost(link.rankA()), metric.getMicros(link));
        times.add(hosts.getHost(link.rankB()), metric.getMicros(link));
      }
    }
    return times.computePercentiles(fraction, 1);
  }

  /** Returns the history of a pair, or null if it was not measured. */
  public @Nullable LinkHistory find(RankPair pair) {
    return histories.get(pair);
  }

  /** Returns a view of all histories. */
  public Collection<LinkHistory> getHistories() {
    return histories.values();
  }
}
