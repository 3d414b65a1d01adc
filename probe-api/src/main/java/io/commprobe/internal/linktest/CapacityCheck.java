package io.commprobe.internal.linktest;

import io.commprobe.internal.diagnosis.Summary;
import io.commprobe.internal.sampling.LoadMeter;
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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  /** All ranks of one host send to those of another, as far as both have ranks. */
  private record Flow(int from, int to) {}

  /** Flows that are compared with each other. */
  private record Kind(int streamCount, int level) {}

  /** The flow that sets the expected rate of a kind, and how many times less is still healthy. */
  private record Standard(Flow flow, double bytesPerSecond, double ratio) {}

  private final int rank;
  private final HostIndex hosts;
  private final Summary summary;
  private final LoadMeter meter;
  private final long maxTrialNanos;
  private final double minRatio;
  private final double linkRate;
  private final int bytes;

  CapacityCheck(
      int rank,
      HostIndex hosts,
      Summary summary,
      LoadMeter meter,
      long maxTrialNanos,
      double tolerance) {
    this.rank = rank;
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

  /** Has each host of several ranks send to the next, in two or three rounds, and retests. */
  List<Finding> findShortHosts() {
    Set<String> named =
        summary.findings().stream()
            .flatMap(finding -> finding.hosts().stream())
            .collect(Collectors.toSet());
    List<Integer> ring =
        IntStream.range(0, hosts.countHosts())
            .filter(host -> hosts.getRanks(host).size() > 1 && !named.contains(hosts.getName(host)))
            .boxed()
            .sorted(Comparator.comparing(this::getSwitches))
            .toList();
    if (ring.size() < 3) {
      return List.of();
    }
    Map<Flow, Double> rates = measureRing(ring);
    Map<Kind, Standard> standards = findStandards(rates);
    Set<Integer> goodHosts = new HashSet<>();
    Map<Integer, Double> slowdowns = new TreeMap<>();
    rates.forEach(
        (flow, rate) -> {
          Standard standard = standards.get(getKind(flow));
          if (standard != null) {
            slowdowns.merge(flow.from, standard.bytesPerSecond / rate, Math::min);
            slowdowns.merge(flow.to, standard.bytesPerSecond / rate, Math::min);
            if (rate * standard.ratio >= standard.bytesPerSecond) {
              goodHosts.addAll(List.of(flow.from, flow.to));
            }
          }
        });
    List<Integer> candidates = new ArrayList<>(slowdowns.keySet());
    candidates.removeAll(goodHosts);
    candidates.sort(Comparator.comparingDouble(host -> -slowdowns.getOrDefault(host, 0.0)));
    List<Finding> findings = new ArrayList<>();
    for (int index = 0;
        index < candidates.size() && index - findings.size() < MAX_CLEARED_HOSTS;
        index++) {
      int host = candidates.get(index);
      ring.stream()
          .filter(goodHosts::contains)
          .map(partner -> new Flow(host, partner))
          .filter(flow -> standards.containsKey(getKind(flow)))
          .min(Comparator.comparingInt(flow -> getKind(flow).level))
          .ifPresent(
              flow ->
                  retestHost(flow, Objects.requireNonNull(standards.get(getKind(flow))), findings));
    }
    return findings;
  }

  private Map<Flow, Double> measureRing(List<Integer> ring) {
    int count = ring.size();
    Map<Integer, List<Flow>> rounds = new TreeMap<>();
    for (int index = 0; index < count; index++) {
      int round = index == count - 1 && count % 2 == 1 ? 2 : index % 2;
      rounds
          .computeIfAbsent(round, unused -> new ArrayList<>())
          .add(new Flow(ring.get(index), ring.get((index + 1) % count)));
    }
    Map<Flow, Double> rates = new LinkedHashMap<>();
    for (List<Flow> flows : rounds.values()) {
      double[] measured = measure(flows, Integer.MAX_VALUE, false);
      IntStream.range(0, flows.size())
          .forEach(index -> rates.put(flows.get(index), measured[index]));
    }
    return rates;
  }

  /** The upper quartile is the standard, and its distance from the maximum about one deviation. */
  private Map<Kind, Standard> findStandards(Map<Flow, Double> rates) {
    Map<Kind, List<Map.Entry<Flow, Double>>> kinds =
        rates.entrySet().stream().collect(Collectors.groupingBy(entry -> getKind(entry.getKey())));
    Map<Kind, Standard> standards = new HashMap<>();
    kinds.forEach(
        (kind, entries) -> {
          entries.sort(Map.Entry.comparingByValue());
          Map.Entry<Flow, Double> quartile =
              entries.get((int) OrderStatistics.getNearestRank(entries.size(), 0.75) - 1);
          double scatter =
              Math.pow(entries.get(entries.size() - 1).getValue() / quartile.getValue(), 3);
          if (entries.size() > 1 && quartile.getValue() > 0) {
            standards.put(
                kind,
                new Standard(quartile.getKey(), quartile.getValue(), Math.max(minRatio, scatter)));
          }
        });
    return standards;
  }

  /** Measures a host alone in both directions, with a control between them. */
  private void retestHost(Flow flow, Standard standard, List<Finding> findings) {
    double rate = measureAlone(flow);
    if (rate * standard.ratio >= standard.bytesPerSecond) {
      return;
    }
    double expected = Math.min(standard.bytesPerSecond, measureAlone(standard.flow));
    rate = Math.max(rate, measureAlone(new Flow(flow.to, flow.from)));
    if (rate > 0 && rate * standard.ratio < expected) {
      String name = hosts.getName(flow.from);
      int count = getKind(flow).streamCount;
      findings.add(
          createFinding(
              Scope.HOST, List.of(name), name + ": " + count + " ranks", count, rate, expected));
    }
  }

  private double measureAlone(Flow flow) {
    return measure(List.of(flow), Integer.MAX_VALUE, false)[0];
  }

  /** Has each of three or more switches in turn send through all its hosts, and compares them. */
  List<Finding> findShortUplink() {
    Map<String, List<Integer>> racks = new TreeMap<>();
    for (int host = 0; host < hosts.countHosts(); host++) {
      racks.computeIfAbsent(getSwitches(host), unused -> new ArrayList<>()).add(host);
    }
    racks.values().removeIf(rack -> rack.size() == 1);
    if (racks.size() < 3) {
      return List.of();
    }
    List<List<Flow>> loads =
        racks.values().stream().map(rack -> planUplinkLoad(rack, racks.values())).toList();
    double[] rates = loads.stream().mapToDouble(flows -> measure(flows, 1, true)[0]).toArray();
    double bestRate = OrderStatistics.computePercentile(rates, 0.75);
    IntToDoubleFunction expected = index -> Math.min(bestRate, linkRate * loads.get(index).size());
    // A slow uplink also limits the racks that send to it, so only the slowest one is named.
    int worst =
        IntStream.range(0, rates.length)
            .boxed()
            .min(Comparator.comparingDouble(index -> rates[index] / expected.applyAsDouble(index)))
            .orElseThrow();
    double threshold = expected.applyAsDouble(worst) / Math.pow(minRatio, 2);
    double rate = rates[worst] < threshold ? measure(loads.get(worst), 1, true)[0] : rates[worst];
    if (rate == 0 || rate >= threshold) {
      return List.of();
    }
    List<String> names =
        List.copyOf(racks.values()).get(worst).stream().map(hosts::getName).toList();
    int count = loads.get(worst).size();
    String subject =
        "the uplink of the rack of " + String.join(", ", names) + ": " + count + " hosts";
    return List.of(
        createFinding(Scope.UPLINK, names, subject, count, rate, expected.applyAsDouble(worst)));
  }

  /** Spreads a rack's flows over all other racks, so that only its own uplink is the limit. */
  private static List<Flow> planUplinkLoad(List<Integer> rack, Collection<List<Integer>> racks) {
    List<Flow> flows = new ArrayList<>();
    for (int index = 0; index < rack.size(); index++) {
      for (List<Integer> other : racks) {
        if (!other.equals(rack) && index < other.size() && flows.size() < rack.size()) {
          flows.add(new Flow(rack.get(flows.size()), other.get(index)));
        }
      }
    }
    return flows;
  }

  /** Returns the rate of each flow, or of all together, with at most this many streams in each. */
  private double[] measure(List<Flow> flows, int maxStreamCount, boolean together) {
    int host = hosts.getHost(rank);
    int position = hosts.getRanks(host).indexOf(rank);
    LoadMeter.Role role = LoadMeter.Role.IDLE;
    for (int index = 0; index < flows.size(); index++) {
      Flow flow = flows.get(index);
      boolean sends = flow.from == host;
      if ((sends || flow.to == host)
          && position < Math.min(maxStreamCount, getKind(flow).streamCount)) {
        int partner = hosts.getRanks(sends ? flow.to : flow.from).get(position);
        role = new LoadMeter.Role(partner, sends, !sends, List.of(together ? 0 : index));
      }
    }
    return meter.measureRates(role, flows.size(), bytes, maxTrialNanos);
  }

  private Kind getKind(Flow flow) {
    return new Kind(
        Math.min(hosts.getRanks(flow.from).size(), hosts.getRanks(flow.to).size()),
        summary.topology().getLevel(hosts.getName(flow.from), hosts.getName(flow.to)));
  }

  private String getSwitches(int host) {
    return String.join("\n", summary.topology().getSwitchPath(hosts.getName(host)));
  }

  private static Finding createFinding(
      Scope scope,
      List<String> names,
      String subject,
      int linkCount,
      double rate,
      double expected) {
    String description =
        subject
            + " together at "
            + Formats.formatFixed(rate / expected, 2)
            + "x of the reference capacity ("
            + Formats.formatBandwidth(rate)
            + " against "
            + Formats.formatBandwidth(expected)
            + ")";
    return new Finding(
        scope,
        List.of(),
        names,
        Verdict.SLOW,
        linkCount,
        description,
        Set.of(Symptom.BANDWIDTH),
        Direction.BOTH,
        List.of(),
        expected / rate);
  }
}
