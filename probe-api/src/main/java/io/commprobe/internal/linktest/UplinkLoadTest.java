package io.commprobe.internal.linktest;

import io.commprobe.internal.diagnosis.Diagnosis;
import io.commprobe.internal.diagnosis.LinkCodec;
import io.commprobe.internal.diagnosis.TierThresholds;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.Symptom;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Compares what the racks' uplinks carry when they are full. An uplink that has lost capacity can
 * still be faster than one adapter, and then no link is slow by itself.
 */
final class UplinkLoadTest {
  /** Two racks share their only path, so it takes three to tell which uplink is slow. */
  private static final int MIN_RACKS = 3;

  private static final int ATTEMPTS = 3;

  /** Concurrent transfers overlap imperfectly, so their sum is less exact than one link's time. */
  private static final double MIN_FACTOR = 1.25;

  private static final double DISTURBED_FACTOR = 2;

  private final int rank;
  private final HostIndex hosts;
  private final LinkMeter meter;
  private final Reducer reducer;
  private final LinkOptions options;
  private final IntConsumer progress;

  /** Takes a meter in bidirectional mode, which keeps both directions of an uplink loaded. */
  UplinkLoadTest(
      int rank,
      HostIndex hosts,
      LinkMeter meter,
      Reducer reducer,
      LinkOptions options,
      IntConsumer progress) {
    this.rank = rank;
    this.hosts = hosts;
    this.meter = meter;
    this.reducer = reducer;
    this.options = options;
    this.progress = progress;
  }

  /**
   * Returns the findings, if the schedule's links between racks contended. All ranks call.
   *
   * @param disturbed whether ranks lacked a CPU in the retests
   */
  List<Finding> run(TierThresholds thresholds, List<Link> links, boolean disturbed) {
    List<List<Integer>> racks = thresholds.getTopology().listRacks();
    int[] sizes = racks.stream().mapToInt(List::size).sorted().toArray();
    // Equal loads make racks comparable. Smaller racks cannot fill their uplinks as far.
    int load = sizes.length < MIN_RACKS ? 0 : sizes[sizes.length - MIN_RACKS];
    long contendedCount =
        links.stream()
            .filter(link -> link.verdict() == Verdict.CONTENDED && thresholds.crossesRacks(link))
            .count();
    if (load < 2 || reducer.sum(contendedCount)[0] == 0) {
      return List.of();
    }
    List<List<Integer>> loaded = racks.stream().filter(rack -> rack.size() >= load).toList();
    double factor =
        Math.max(1 + options.criteria().tolerance(), disturbed ? DISTURBED_FACTOR : MIN_FACTOR);
    List<List<Link>> results = new ArrayList<>();
    for (List<Integer> rack : loaded) {
      results.add(measureRack(rack, loaded, load));
      progress.accept(loaded.size() - results.size());
    }
    List<Integer> suspects = IntStream.range(0, loaded.size()).boxed().toList();
    for (int attempt = 1; ; attempt++) {
      double reference =
          results.stream().mapToDouble(this::sumBandwidth).sorted().toArray()[results.size() - 2];
      suspects =
          suspects.stream()
              .filter(index -> sumBandwidth(results.get(index)) < reference / factor)
              .toList();
      if (suspects.isEmpty() || attempt == ATTEMPTS) {
        return suspects.stream()
            .map(index -> createFinding(loaded.get(index), results.get(index), reference))
            .toList();
      }
      // Links that overlap badly inflate a sum, so the reference is measured again too.
      for (int index = 0; index < loaded.size(); index++) {
        if (suspects.contains(index) || sumBandwidth(results.get(index)) >= reference) {
          results.set(index, measureRack(loaded.get(index), loaded, load));
          progress.accept(0);
        }
      }
    }
  }

  /** Pairs hosts of one rack with hosts that are spread over the other racks. */
  private List<Link> measureRack(List<Integer> rack, List<List<Integer>> racks, int load) {
    int ownIndex = racks.indexOf(rack);
    int partner = -1;
    for (int i = 0; i < load; i++) {
      int inside = hosts.getRanks(rack.get(i)).get(0);
      int outside =
          hosts
              .getRanks(racks.get((ownIndex + 1 + i % (racks.size() - 1)) % racks.size()).get(i))
              .get(0);
      partner = rank == inside || rank == outside ? inside + outside - rank : partner;
    }
    Link link = meter.measureConcurrently(partner);
    List<Link> links =
        LinkCodec.decode(
            reducer.reduce(
                LinkCodec.encode(link == null ? List.of() : List.of(link)), Longs::concat));
    links.sort(Comparator.comparingInt(Link::rankA));
    return links;
  }

  private double sumBandwidth(List<Link> links) {
    return links.stream()
        .mapToDouble(link -> Link.toBytesPerSecond(options.bytes(), link.transferMicros()))
        .sum();
  }

  private Finding createFinding(List<Integer> rack, List<Link> links, double reference) {
    List<String> names = rack.stream().map(hosts::getName).toList();
    double bandwidth = sumBandwidth(links);
    float referenceMicros = (float) (options.bytes() * 1e6 * links.size() / reference);
    String description =
        "the uplink of the rack of "
            + String.join(", ", names)
            + ": "
            + links.size()
            + " links together, both ways at once, at "
            + Formats.formatFixed(bandwidth / reference, 2)
            + "x of the other racks' bandwidth ("
            + Formats.formatBandwidth(bandwidth)
            + " against "
            + Formats.formatBandwidth(reference)
            + ")";
    List<Finding.BadLink> badLinks =
        links.stream()
            .filter(link -> link.verdict() != Verdict.FAILED)
            .limit(Diagnosis.MAX_BAD_LINKS)
            .map(
                link ->
                    new Finding.BadLink(
                        link.with(Verdict.SLOW),
                        Set.of(Symptom.BANDWIDTH),
                        Direction.BOTH,
                        0,
                        referenceMicros))
            .toList();
    return new Finding(
        Finding.Scope.UPLINK,
        List.of(),
        names,
        Verdict.SLOW,
        links.size(),
        description,
        Set.of(Symptom.BANDWIDTH),
        Direction.BOTH,
        badLinks,
        2);
  }
}
