package io.commprobe.internal.load;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.group.LoadResult;
import io.commprobe.group.LoadResult.Host;
import io.commprobe.group.LoadResult.Rate;
import io.commprobe.internal.group.CongestionMeter;
import io.commprobe.internal.group.GroupRunner;
import io.commprobe.internal.linktest.NetworkSurvey;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.sampling.LoadMeter;
import io.commprobe.internal.sampling.LoadMeter.HostPair;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;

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

  private static final BinaryOperator<Host> FASTER_HOST =
      BinaryOperator.maxBy(Comparator.comparingDouble(Host::getBytesPerSecond));

  private final Endpoint self;
  private final CollectiveCall call;
  private final HostIndex hosts;
  private final HostPairing pairing;
  private final LoadMeter meter;
  private final long deadline;
  private final Map<Integer, Host> hostLoads = new TreeMap<>();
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
    double bisectionRate = measureBisection();
    List<LoadResult.Switch> switches = measureSwitches();
    int senderCount = hosts.countHosts() / 2;
    List<LoadResult.Latency> latencies =
        measureCongestion(
            congestion, senderCount > 0 ? bisectionRate / senderCount : getHostRate(0));
    double factor = 0;
    for (int i = 1; i < latencies.size(); i++) {
      double idleMicros = latencies.get(0).oneWay().medianMicros();
      factor = Math.max(factor, latencies.get(i).oneWay().medianMicros() / idleMicros);
    }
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
    List<List<HostPair>> rounds = pairing.planHostRounds(pair -> true);
    measureHostRounds(rounds, shareRemainingNanos(0.5));
    double threshold =
        RETEST_FRACTION * pairing.order.stream().mapToDouble(this::getHostRate).max().orElseThrow();
    Set<HostPair> tried = rounds.stream().flatMap(List::stream).collect(Collectors.toSet());
    Predicate<HostPair> isRetest =
        pair ->
            getHostRate(pair.sender()) < threshold
                && getHostRate(pair.receiver()) >= threshold
                && !tried.contains(pair);
    measureHostRounds(pairing.planHostRounds(isRetest), shareRemainingNanos(0.3));
  }

  private void measureHostRounds(List<List<HostPair>> rounds, long limitNanos) {
    for (List<HostPair> round : rounds) {
      List<List<HostPair>> groups = round.stream().map(List::of).toList();
      int[] streamCounts = round.stream().mapToInt(pair -> pair.countStreams(hosts)).toArray();
      int maxCount = Arrays.stream(streamCounts).max().orElseThrow();
      int stepCount = 33 - Integer.numberOfLeadingZeros(maxCount - 1);
      long stepNanos = limitNanos / rounds.size() / stepCount;
      List<List<Rate>> rates = round.stream().<List<Rate>>map(pair -> new ArrayList<>()).toList();
      for (int count = 1; count < 2 * maxCount; count *= 2) {
        double[] large = measureRates(groups, count, LoadMeter.LARGE_BYTES, stepNanos * 3 / 4);
        double[] small = measureRates(groups, count, SMALL_BYTES, stepNanos / 4);
        for (int i = 0; i < round.size(); i++) {
          if (count < 2 * streamCounts[i]) {
            int rankCount = Math.min(count, streamCounts[i]);
            rates.get(i).add(new Rate(rankCount, large[i], small[i] / SMALL_BYTES));
          }
        }
      }
      for (int i = 0; i < round.size(); i++) {
        int host = round.get(i).sender();
        hostLoads.merge(host, new Host(hosts.getName(host), rates.get(i)), FASTER_HOST);
      }
    }
  }

  private double[] measureRates(
      List<List<HostPair>> groups, int maxStreamCount, int bytes, long limitNanos) {
    long maxTrialNanos = Math.min(LoadMeter.MAX_TRIAL_NANOS, limitNanos / 3);
    double[] rates = meter.measureHostRates(groups, maxStreamCount, bytes, maxTrialNanos);
    meter.throwLinkFailure();
    call.awaitBarrier(); // throws the failure of another rank
    return rates;
  }

  private double[] measureCapacities(Collection<List<HostPair>> groups, long limitNanos) {
    return measureRates(List.copyOf(groups), Integer.MAX_VALUE, LoadMeter.LARGE_BYTES, limitNanos);
  }

  private double measureBisection() {
    if (hosts.countHosts() == 1) {
      omissions.add(
          "The job has one host, so its rates are those of shared memory, from half of its ranks to the others, and it has no bisection.");
      return 0;
    }
    call.setPhase("while loading the bisection");
    return measureCapacities(List.of(pairing.planBisection()), shareRemainingNanos(0.25))[0];
  }

  private List<LoadResult.Switch> measureSwitches() {
    call.setPhase("while loading the uplinks");
    List<Map<String, List<HostPair>>> turns = pairing.planSwitchTurns();
    if (turns.isEmpty()) {
      omissions.add(
          "No uplink was loaded: that needs a switch with two of the job's hosts below it and two beside it.");
    }
    long limitNanos = shareRemainingNanos(0.4);
    List<LoadResult.Switch> switches = new ArrayList<>();
    for (Map<String, List<HostPair>> turn : turns) {
      double[] rates = measureCapacities(turn.values(), limitNanos / turns.size());
      int index = 0;
      for (Map.Entry<String, List<HostPair>> uplink : turn.entrySet()) {
        List<HostPair> pairs = uplink.getValue();
        double rate = rates[index++];
        double offered = pairs.stream().mapToDouble(this::getPairRate).sum();
        switches.add(
            new LoadResult.Switch(
                uplink.getKey(), pairs.size(), rate, Math.max(1, offered / rate)));
      }
    }
    switches.sort(Comparator.comparing(LoadResult.Switch::name));
    return switches;
  }

  private double getPairRate(HostPair pair) {
    return Math.min(getHostRate(pair.sender()), getHostRate(pair.receiver()));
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
