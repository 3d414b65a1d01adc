package io.commprobe.internal.load;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.group.LoadResult;
import io.commprobe.internal.group.CongestionMeter;
import io.commprobe.internal.group.GroupRunner;
import io.commprobe.internal.linktest.NetworkSurvey;
import io.commprobe.internal.load.HostPairing.Pair;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.sampling.LoadMeter;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs the parts of a load measurement. Every rank makes the same plans from the same rates. */
public final class LoadRunner {
  private static final int SMALL_BYTES = 8;

  /** A host below this fraction of the best may have been limited by its receiver. */
  private static final double RETEST_FRACTION = 0.9;

  /** As in GPCNeT, one host in five is timed while the others make traffic. */
  private static final int TIMED_DIVISOR = 5;

  private static final int MIN_CONGESTION_RANKS = 4;

  /** Each kind of traffic lasts as long as a host needs to send this much, in 200 exchanges. */
  private static final long LOAD_BYTES = 64 << 20;

  private static final int LOAD_EXCHANGE_COUNT = 200;

  /** Spans several of a real scheduler's time slices. */
  private static final long MIN_REAL_LOAD_NANOS = 20_000_000;

  private final Endpoint self;
  private final CollectiveCall call;
  private final HostIndex hosts;
  private final HostPairing pairing;
  private final LoadMeter meter;
  private final long deadline;
  private final Map<Integer, LoadResult.Host> hostLoads = new TreeMap<>();
  private final List<String> omissions = new ArrayList<>();

  private LoadRunner(Endpoint self, PairRunner pairs, CollectiveCall call, Topology given) {
    this.self = self;
    this.call = call;
    hosts = new HostIndex(self.description.hosts());
    meter = pairs.createLoadMeter(call);
    pairs.warmUp(Mode.PING_PONG);
    // No switch has two hosts on each side of its uplink in a smaller job.
    pairing =
        new HostPairing(
            hosts,
            hosts.countHosts() > 2
                ? NetworkSurvey.run(self, pairs, call, given).topology()
                : given);
    deadline = self.readClock() + self.options.budget().toNanos();
  }

  /** Implements {@code Probe.measureLoad}. Takes {@link Topology#NONE} if none is given. */
  public static LoadResult run(
      Endpoint self, ControlPlane control, PairRunner pairs, GroupRunner groups, Topology given) {
    return control.runCollectiveCall(
        control.appendSettings("load with topology digest " + given.switchPaths().hashCode()),
        call -> {
          Checks.requireSeveralRanks(self.size);
          return groups.runWithCongestionMeter(
              call, congestion -> new LoadRunner(self, pairs, call, given).measureAll(congestion));
        });
  }

  private LoadResult measureAll(CongestionMeter congestion) {
    measureHosts();
    List<Pair> bisection = pairing.planBisection();
    double bisectionRate = 0;
    if (bisection.isEmpty()) {
      omissions.add(
          "The job has one host, so its rates are those of shared memory, from half of its ranks to the others, and it has no bisection.");
    } else {
      call.setPhase("while loading the bisection");
      bisectionRate =
          measureRates(
              List.of(bisection),
              Integer.MAX_VALUE,
              LoadMeter.LARGE_BYTES,
              shareRemainingNanos(0.25))[0];
    }
    List<LoadResult.Switch> switches = measureSwitches();
    List<LoadResult.Latency> latencies =
        measureCongestion(
            congestion, bisection.isEmpty() ? getHostRate(0) : bisectionRate / bisection.size());
    double factor =
        latencies.stream()
            .skip(1)
            .mapToDouble(
                loaded -> loaded.oneWay().medianMicros() / latencies.get(0).oneWay().medianMicros())
            .max()
            .orElse(0);
    Set<Caveat> caveats = congestion.collectCaveats();
    if (meter.hasMissedPrecision()) {
      caveats.add(Caveat.PRECISION_MISSED);
    }
    return new LoadResult(
        List.copyOf(hostLoads.values()),
        bisectionRate,
        switches,
        factor,
        latencies,
        omissions,
        caveats,
        congestion.createConditions());
  }

  /** Returns a fraction of the remaining budget, the same on every rank. */
  private long shareRemainingNanos(double fraction) {
    return (long) (-call.max(-self.getRemainingNanos(deadline))[0] * fraction);
  }

  private double getHostRate(int host) {
    return Objects.requireNonNull(hostLoads.get(host)).getBytesPerSecond();
  }

  private void measureHosts() {
    call.setPhase("while loading the hosts");
    BitSet senders = new BitSet();
    senders.set(0, hosts.countHosts());
    List<List<Pair>> rounds = pairing.planHostRounds(senders, (sender, receiver) -> true);
    measureHostRounds(rounds, shareRemainingNanos(0.5));
    double threshold =
        RETEST_FRACTION * senders.stream().mapToDouble(this::getHostRate).max().orElseThrow();
    BitSet slow = new BitSet();
    senders.stream().filter(host -> getHostRate(host) < threshold).forEach(slow::set);
    Set<Pair> tried = rounds.stream().flatMap(List::stream).collect(Collectors.toSet());
    measureHostRounds(
        pairing.planHostRounds(
            slow,
            (sender, receiver) ->
                !tried.contains(new Pair(sender, receiver)) && !slow.get(receiver)),
        shareRemainingNanos(0.3));
  }

  private void measureHostRounds(List<List<Pair>> rounds, long limitNanos) {
    for (List<Pair> round : rounds) {
      List<List<Pair>> groups = round.stream().map(List::of).toList();
      int maxCount = round.stream().mapToInt(pairing::countStreams).max().orElseThrow();
      int stepCount = 33 - Integer.numberOfLeadingZeros(maxCount - 1);
      long stepNanos = limitNanos / rounds.size() / stepCount;
      Map<Integer, List<LoadResult.Rate>> ratesByHost = new TreeMap<>();
      for (int step = 0; step < stepCount; step++) {
        double[] large = measureRates(groups, 1 << step, LoadMeter.LARGE_BYTES, stepNanos * 3 / 4);
        double[] small = measureRates(groups, 1 << step, SMALL_BYTES, stepNanos / 4);
        for (int i = 0; i < round.size(); i++) {
          int count = pairing.countStreams(round.get(i));
          if (2 * count > 1 << step) {
            ratesByHost
                .computeIfAbsent(round.get(i).sender(), host -> new ArrayList<>())
                .add(
                    new LoadResult.Rate(
                        Math.min(count, 1 << step), large[i], small[i] / SMALL_BYTES));
          }
        }
      }
      ratesByHost.forEach(
          (host, rates) ->
              hostLoads.merge(
                  host,
                  new LoadResult.Host(hosts.getName(host), rates),
                  BinaryOperator.maxBy(
                      Comparator.comparingDouble(LoadResult.Host::getBytesPerSecond))));
    }
  }

  /** Returns each group's bytes per second, with up to {@code maxStreams} ranks of each pair. */
  private double[] measureRates(
      List<List<Pair>> groups, int maxStreams, int bytes, long limitNanos) {
    int host = hosts.getHost(self.rank);
    int position = hosts.getRanks(host).indexOf(self.rank);
    LoadMeter.Role role = LoadMeter.Role.IDLE;
    for (int group = 0; group < groups.size(); group++) {
      for (Pair pair : groups.get(group)) {
        int count = Math.min(maxStreams, pairing.countStreams(pair));
        int offset = pair.sender() == pair.receiver() ? pairing.countStreams(pair) : 0;
        if (pair.sender() == host && position < count) {
          role =
              new LoadMeter.Role(
                  hosts.getRanks(pair.receiver()).get(position + offset),
                  true,
                  false,
                  List.of(group));
        } else if (pair.receiver() == host && position >= offset && position < offset + count) {
          role =
              new LoadMeter.Role(
                  hosts.getRanks(pair.sender()).get(position - offset),
                  false,
                  true,
                  List.of(group));
        }
      }
    }
    double[] rates =
        meter.measureRates(
            role, groups.size(), bytes, Math.min(LoadMeter.MAX_TRIAL_NANOS, limitNanos / 3));
    meter.throwLinkFailure();
    call.awaitBarrier(); // throws the failure of another rank
    return rates;
  }

  private List<LoadResult.Switch> measureSwitches() {
    call.setPhase("while loading the uplinks");
    List<Map<String, List<Pair>>> turns =
        IntStream.range(0, pairing.getDepth() * HostPairing.SWITCH_TURN_COUNT)
            .mapToObj(
                i ->
                    pairing.planSwitchTurn(
                        i / HostPairing.SWITCH_TURN_COUNT, i % HostPairing.SWITCH_TURN_COUNT))
            .filter(turn -> !turn.isEmpty())
            .toList();
    if (turns.isEmpty()) {
      omissions.add(
          "No uplink was loaded: that needs a switch with two of the job's hosts below it and two beside it.");
    }
    long limitNanos = shareRemainingNanos(0.4);
    List<LoadResult.Switch> switches = new ArrayList<>();
    for (Map<String, List<Pair>> turn : turns) {
      double[] rates =
          measureRates(
              List.copyOf(turn.values()),
              Integer.MAX_VALUE,
              LoadMeter.LARGE_BYTES,
              limitNanos / turns.size());
      int index = 0;
      for (Map.Entry<String, List<Pair>> entry : turn.entrySet()) {
        double offered =
            entry.getValue().stream()
                .mapToDouble(
                    pair -> Math.min(getHostRate(pair.sender()), getHostRate(pair.receiver())))
                .sum();
        double rate = rates[index++];
        switches.add(
            new LoadResult.Switch(
                entry.getKey(), entry.getValue().size(), rate, Math.max(1, offered / rate)));
      }
    }
    switches.sort(Comparator.comparing(LoadResult.Switch::name));
    return switches;
  }

  // Whole hosts are timed if there are enough, so that they share only the network with the load.
  private List<LoadResult.Latency> measureCongestion(CongestionMeter congestion, double hostRate) {
    if (self.size < MIN_CONGESTION_RANKS) {
      omissions.add(
          "Congestion was not measured: that needs 4 ranks, two to time and two to make traffic.");
      return List.of();
    }
    List<List<Integer>> units = pairing.order.stream().map(hosts::getRanks).toList();
    if (units.size() < MIN_CONGESTION_RANKS) {
      units = units.stream().flatMap(List::stream).map(List::of).toList();
    }
    int timedCount = 2 * Math.max(1, units.size() / TIMED_DIVISOR / 2);
    List<Integer> timed = new ArrayList<>();
    List<Integer> loading = new ArrayList<>();
    for (int index = 0; index < units.size(); index++) {
      if (index == (long) timed.size() * units.size() / timedCount) {
        timed.add(units.get(index).get(0));
      } else {
        loading.addAll(units.get(index));
      }
    }
    long minNanos = self.machine.needsWarmUp() ? MIN_REAL_LOAD_NANOS : 0;
    // The earlier parts may have used up the budget, since each needs a few trials.
    long maxNanos = Math.max(shareRemainingNanos(0.3), self.options.budget().toNanos() / 20);
    long loadNanos = Math.max(minNanos, Math.min(maxNanos, (long) (1e9 * LOAD_BYTES / hostRate)));
    double rankRate = hostRate * hosts.countHosts() / self.size;
    return congestion.measureLatencies(
        timed, loading, loadNanos, (long) (rankRate * loadNanos / 1e9 / LOAD_EXCHANGE_COUNT));
  }
}
