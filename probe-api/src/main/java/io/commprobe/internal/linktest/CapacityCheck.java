package io.commprobe.internal.linktest;

import io.commprobe.internal.diagnosis.Summary;
import io.commprobe.internal.sampling.LoadMeter;
import io.commprobe.internal.sampling.LoadMeter.HostPair;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Symptom;
import io.commprobe.links.Tier;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds hosts and uplinks that have lost capacity although one pair of ranks cannot fill them. All
 * ranks call, get the same rates and so take the same decisions.
 */
final class CapacityCheck {
  /** Halfway to the 1.33 of one lost rail of four, which is the least that hardware loses. */
  private static final double SHORTAGE_RATIO = 1.15;

  /** After this many candidates were fine alone, the less slow ones only shared a path too. */
  private static final int MAX_CLEARED_HOSTS = 3;

  /** A trial then has a thousand messages, so that one late message is negligible. */
  private static final double MESSAGE_SECONDS = 10e-6;

  /** Smaller messages would load the CPUs and not the adapter. */
  private static final int MIN_BYTES = 32 << 10;

  /** Flows that are compared with each other. */
  private record Kind(int streamCount, int level) {}

  /** The flow that sets the expected rate of a kind, and how many times less is still healthy. */
  private record Standard(HostPair flow, double bytesPerSecond, double ratio) {
    double getMinBytesPerSecond() {
      return bytesPerSecond / ratio;
    }
  }

  private final HostIndex hosts;
  private final Summary summary;
  private final LoadMeter meter;
  private final long maxTrialNanos;
  private final double minRatio;
  private final double linkRate;
  private final int bytes;
  private final Map<Kind, Standard> standards = new HashMap<>();
  private final List<Finding> findings = new ArrayList<>();

  CapacityCheck(
      HostIndex hosts, Summary summary, LoadMeter meter, long maxTrialNanos, double tolerance) {
    this.hosts = hosts;
    this.summary = summary;
    this.meter = meter;
    this.maxTrialNanos = maxTrialNanos;
    minRatio = Math.max(SHORTAGE_RATIO, 1 + tolerance);
    linkRate =
        summary.tiers().stream()
            .filter(tier -> tier.level() > 0)
            .mapToDouble(Tier::bandwidthBytesPerSecond)
            .min()
            .orElse(0);
    bytes = (int) Math.max(MIN_BYTES, Math.min(LoadMeter.LARGE_BYTES, linkRate * MESSAGE_SECONDS));
  }

  /** Returns the hosts and the uplink that are short of capacity. */
  List<Finding> run() {
    checkHosts();
    // Only links that slowed each other can have filled an uplink.
    if (summary.findings().isEmpty() && summary.counts().contended() > 0) {
      groupRacks().forEach(this::checkUplinks);
    }
    return findings;
  }

  /** Has each host of several ranks send to the next, in two or three rounds, and retests. */
  private void checkHosts() {
    Set<String> named = Summary.collectHosts(summary.findings());
    List<Integer> ring =
        IntStream.range(0, hosts.countHosts())
            .filter(host -> hosts.getRanks(host).size() > 1 && !named.contains(hosts.getName(host)))
            .boxed()
            .sorted(Comparator.comparing(this::getSwitches))
            .toList();
    Map<HostPair, Double> rates = ring.size() < 3 ? Map.of() : measureRing(ring);
    findStandards(rates);
    // A host carries at least its better flow, and should carry what the more demanding one needs.
    double[] carried = new double[hosts.countHosts()];
    double[] required = new double[hosts.countHosts()];
    rates.forEach(
        (flow, rate) -> {
          for (int host : new int[] {flow.sender(), flow.receiver()}) {
            carried[host] = Math.max(carried[host], rate);
            required[host] = Math.max(required[host], getStandard(flow).getMinBytesPerSecond());
          }
        });
    List<Integer> candidates =
        ring.stream()
            .filter(host -> carried[host] < required[host])
            .sorted(Comparator.comparingDouble(host -> carried[host] / required[host]))
            .toList();
    for (int index = 0;
        index < candidates.size() && index - findings.size() < MAX_CLEARED_HOSTS;
        index++) {
      int host = candidates.get(index);
      ring.stream()
          .filter(partner -> carried[partner] >= required[partner])
          .map(partner -> new HostPair(host, partner))
          .max(Comparator.comparingDouble(flow -> getStandard(flow).bytesPerSecond))
          .ifPresent(this::retestHost);
    }
  }

  private Map<HostPair, Double> measureRing(List<Integer> ring) {
    int count = ring.size();
    Map<Integer, List<HostPair>> rounds = new TreeMap<>();
    for (int index = 0; index < count; index++) {
      int round = index == count - 1 && count % 2 == 1 ? 2 : index % 2;
      rounds
          .computeIfAbsent(round, unused -> new ArrayList<>())
          .add(new HostPair(ring.get(index), ring.get((index + 1) % count)));
    }
    Map<HostPair, Double> rates = new LinkedHashMap<>();
    for (List<HostPair> flows : rounds.values()) {
      double[] measured = measureEach(flows);
      IntStream.range(0, flows.size())
          .forEach(index -> rates.put(flows.get(index), measured[index]));
    }
    return rates;
  }

  /** The upper quartile is the standard, and its distance from the maximum about one deviation. */
  private void findStandards(Map<HostPair, Double> rates) {
    Map<Kind, List<Map.Entry<HostPair, Double>>> kinds =
        rates.entrySet().stream().collect(Collectors.groupingBy(entry -> getKind(entry.getKey())));
    kinds.forEach(
        (kind, entries) -> {
          entries.sort(Map.Entry.comparingByValue());
          Map.Entry<HostPair, Double> quartile =
              entries.get((int) OrderStatistics.getNearestRank(entries.size(), 0.75) - 1);
          double scatter =
              Math.pow(entries.get(entries.size() - 1).getValue() / quartile.getValue(), 3);
          if (entries.size() > 1 && quartile.getValue() > 0) {
            standards.put(
                kind,
                new Standard(quartile.getKey(), quartile.getValue(), Math.max(minRatio, scatter)));
          }
        });
  }

  /** Returns the standard of a flow's kind, or one that any rate meets if it has no peers. */
  private Standard getStandard(HostPair flow) {
    return standards.getOrDefault(getKind(flow), new Standard(flow, 0, 1));
  }

  /** Measures a host alone in both directions, with a control between them. */
  private void retestHost(HostPair flow) {
    Standard standard = getStandard(flow);
    double rate = measureAlone(flow);
    if (rate >= standard.getMinBytesPerSecond()) {
      return;
    }
    double expected = Math.min(standard.bytesPerSecond, measureAlone(standard.flow));
    rate =
        Math.max(
            rate,
            measureAlone(
                new HostPair(/* sender= */ flow.receiver(), /* receiver= */ flow.sender())));
    if (rate > 0 && rate * standard.ratio < expected) {
      addFinding(Scope.HOST, List.of(flow.sender()), flow.countStreams(hosts), rate, expected);
    }
  }

  private double measureAlone(HostPair flow) {
    return measureEach(List.of(flow))[0];
  }

  /** Returns the hosts of each switch that has several, grouped by the switches above it. */
  private Collection<List<List<Integer>>> groupRacks() {
    return IntStream.range(0, hosts.countHosts())
        .boxed()
        .collect(Collectors.groupingBy(this::getSwitches, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(rack -> rack.size() > 1)
        .collect(
            Collectors.groupingBy(
                rack -> getSwitches(rack.get(0)).replaceFirst("[^\n]*$", ""),
                TreeMap::new,
                Collectors.toList()))
        .values();
  }

  /** Has each of three or more sibling switches in turn send through all its hosts. */
  private void checkUplinks(List<List<Integer>> racks) {
    if (racks.size() < 3) {
      return;
    }
    List<List<HostPair>> loads = racks.stream().map(rack -> planUplinkLoad(rack, racks)).toList();
    double[] rates = loads.stream().mapToDouble(this::measureTotal).toArray();
    double bestRate = OrderStatistics.computePercentile(rates, 0.75);
    IntToDoubleFunction expected = index -> Math.min(bestRate, linkRate * loads.get(index).size());
    // A slow uplink also limits the racks that send to it, so only the slowest one is named.
    int worst =
        IntStream.range(0, rates.length)
            .boxed()
            .min(Comparator.comparingDouble(index -> rates[index] / expected.applyAsDouble(index)))
            .orElseThrow();
    double threshold = expected.applyAsDouble(worst) / Math.pow(minRatio, 2);
    double rate = rates[worst] < threshold ? measureTotal(loads.get(worst)) : rates[worst];
    if (rate > 0 && rate < threshold) {
      addFinding(
          Scope.UPLINK,
          racks.get(worst),
          loads.get(worst).size(),
          rate,
          expected.applyAsDouble(worst));
    }
  }

  /** Spreads a rack's flows over all other racks, so that only its own uplink is the limit. */
  private static List<HostPair> planUplinkLoad(List<Integer> rack, List<List<Integer>> racks) {
    List<HostPair> flows = new ArrayList<>();
    for (int index = 0; index < rack.size(); index++) {
      for (List<Integer> other : racks) {
        if (!other.equals(rack) && index < other.size() && flows.size() < rack.size()) {
          flows.add(new HostPair(rack.get(flows.size()), other.get(index)));
        }
      }
    }
    return flows;
  }

  /** Returns the total rate of flows that have one stream each. */
  private double measureTotal(List<HostPair> flows) {
    return meter.measureHostRates(List.of(flows), 1, bytes, maxTrialNanos)[0];
  }

  /** Returns the rate of each flow, with all ranks sending. */
  private double[] measureEach(List<HostPair> flows) {
    return meter.measureHostRates(
        flows.stream().map(List::of).toList(), Integer.MAX_VALUE, bytes, maxTrialNanos);
  }

  private Kind getKind(HostPair flow) {
    return new Kind(
        flow.countStreams(hosts),
        summary.topology().getLevel(hosts.getName(flow.sender()), hosts.getName(flow.receiver())));
  }

  private String getSwitches(int host) {
    return String.join("\n", summary.topology().getSwitchPath(hosts.getName(host)));
  }

  private void addFinding(
      Scope scope, List<Integer> members, int linkCount, double rate, double expected) {
    List<String> names = members.stream().map(hosts::getName).toList();
    String description =
        (scope == Scope.HOST ? "" : "the uplink of the rack of ")
            + String.join(", ", names)
            + ": "
            + linkCount
            + (scope == Scope.HOST ? " ranks together at " : " hosts together at ")
            + Formats.formatFixed(rate / expected, 2)
            + "x of the reference capacity ("
            + Formats.formatBandwidth(rate)
            + " against "
            + Formats.formatBandwidth(expected)
            + ")";
    findings.add(
        new Finding(
            scope,
            List.of(),
            names,
            Verdict.SLOW,
            linkCount,
            description,
            Set.of(Symptom.BANDWIDTH),
            Direction.BOTH,
            List.of(),
            expected / rate));
  }
}
