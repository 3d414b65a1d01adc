package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.Diagnosis;
import io.commprobe.internal.diagnosis.Fabric;
import io.commprobe.internal.diagnosis.LinkHistory;
import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.Metric;
import io.commprobe.internal.diagnosis.ObservationSet;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.diagnosis.Reference;
import io.commprobe.internal.diagnosis.RetestPlanner;
import io.commprobe.internal.linktest.Retester;
import io.commprobe.internal.monitor.Fault.Cause;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Symptom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Passes the outliers of earlier calls through the link test's retests and diagnosis, and retests
 * the open faults. It lasts for one call, whose ranks all run the same steps on the same samples.
 */
final class FaultDetector implements Retester.Network {
  /** The retests that name one slow host, and the transfers that each of them takes. */
  private static final int TYPICAL_RETESTS = 4;

  private static final int TRANSFERS_PER_RETEST = 10;

  /** If the budget allows, a link is dead only after this, which outlasts most collections. */
  private static final long LONG_TIMEOUT_NANOS = 400_000_000;

  /** Outliers wait this many calls for the absent ranks that their cross-checks need. */
  private static final int MAX_DEFERRALS = 16;

  /** Several outliers may have a wide cause, which these rounds show faster than single links. */
  private static final int SURVEY_ROUNDS = 6;

  private static final double CONGESTED_SHARE = 0.75;

  /** Measures one link while all others are idle, and returns it on all ranks. */
  interface Meter {
    Sample measureAlone(CollectiveCall call, RankPair pair, long timeoutNanos);
  }

  private final Endpoint self;
  private final Meter meter;
  private final CollectiveCall call;
  private final RoundRunner rounds;
  private final LinkSampler sampler;
  private final SharedState state;
  private final HostIndex hosts;
  private final BitSet present;
  private final long budgetNanos;
  private final long startNanos;
  private final Map<RankPair, Sample> samples = new LinkedHashMap<>();
  private final Set<Metric> metrics = EnumSet.noneOf(Metric.class);
  private long usedNanos;

  FaultDetector(
      Endpoint self,
      CollectiveCall call,
      RoundRunner rounds,
      SharedState state,
      Meter meter,
      BitSet present,
      long budgetNanos) {
    this.self = self;
    this.state = state;
    this.meter = meter;
    this.call = call;
    this.rounds = rounds;
    this.present = present;
    this.budgetNanos = budgetNanos;
    sampler = rounds.sampler;
    hosts = state.faults.getFabric().getHosts();
    startNanos = self.readClock();
  }

  /** Returns the budget that the retests of the outliers need, or 0 if none can be retested. */
  long estimateRetestNanos() {
    long timeoutNanos = rounds.getTimeoutNanos();
    return state.outliers.stream()
        .filter(sample -> isUsable(sample.getPair()) || sample.isCorrupted())
        .mapToLong(
            sample -> (long) (1e3 * TRANSFERS_PER_RETEST * sample.getMicros(Metric.TRANSFER)))
        .map(nanos -> Math.max(timeoutNanos, TYPICAL_RETESTS * Math.min(nanos, timeoutNanos)))
        .max()
        .orElse(0);
  }

  /** Retests the outliers, and returns the time for rounds: none if retests need it or took it. */
  long retestOutliers() {
    state.outliers.removeIf(state.faults::isCovered);
    long neededNanos = estimateRetestNanos();
    if (neededNanos == 0) {
      return budgetNanos - usedNanos;
    } else if (neededNanos > budgetNanos) {
      return 0; // rounds would spend the time that is being saved for the retests
    }
    List<Sample> outliers = List.copyOf(state.outliers);
    sampler.warmUp();
    List<Sample> survey = new ArrayList<>();
    for (int count = 0;
        outliers.size() > 1 && count < SURVEY_ROUNDS && 2 * usedNanos < budgetNanos;
        count++) {
      survey.addAll(rounds.runRound(call, present));
      usedNanos = call.max(self.readClock() - startNanos)[0];
    }
    survey.removeIf(state.faults::isCovered);
    outliers.stream().filter(Sample::isCorrupted).forEach(survey::add); // no retest clears it
    ObservationSet observations = collectObservations(survey, LinkHistory::ofRound);
    for (Sample outlier : outliers) {
      samples.putIfAbsent(outlier.getPair(), outlier);
      observations.add(LinkHistory.ofRound(outlier.observation()));
    }
    Diagnosis diagnosis = Retester.run(observations, this::diagnose, this);
    // Without the absent ranks or more time, a slow host may look like a slow link.
    boolean isUnfinished = !RetestPlanner.plan(diagnosis, this::canAnswer, 1).isEmpty();
    List<Finding> findings = new ArrayList<>(diagnosis.listFindings(sampler.bytes));
    if (isUnfinished && state.deferOutliers() < MAX_DEFERRALS) {
      findings.removeIf(
          finding ->
              finding.scope() != Scope.HOST || !finding.symptoms().contains(Symptom.CORRUPTION));
      openFaults(findings);
      return budgetNanos - usedNanos;
    }
    openFaults(findings);
    state.clearOutliers();
    if (!sampler.hasSavedBaseline) {
      findLoadedUplinks(survey);
    }
    return 0;
  }

  /** Returns a set with the latest sample of each link. */
  private ObservationSet collectObservations(
      List<Sample> list, Function<LinkObservation, LinkHistory> toHistory) {
    samples.clear();
    list.forEach(sample -> samples.put(sample.getPair(), sample));
    ObservationSet observations = new ObservationSet();
    samples.values().forEach(sample -> observations.add(toHistory.apply(sample.observation())));
    return observations;
  }

  /** A metric without an outlier gets no reference, so that its noise causes no retests. */
  private Diagnosis diagnose(ObservationSet observations) {
    Baselines baselines = sampler.baselines;
    for (Metric metric : Metric.values()) {
      if (samples.values().stream().anyMatch(sample -> baselines.isOutlier(sample, metric))) {
        metrics.add(metric);
      }
    }
    return Diagnosis.of(
        state.faults.getFabric(),
        (observation, metric) ->
            metrics.contains(metric)
                ? baselines.getReference(getSample(RankPair.of(observation.link())), metric)
                : Reference.NONE,
        observations);
  }

  private Sample getSample(RankPair pair) {
    return Objects.requireNonNull(samples.get(pair));
  }

  @Override
  public LinkObservation measure(RankPair pair) {
    long timeoutNanos =
        Math.max(
            rounds.getTimeoutNanos(), Math.min(LONG_TIMEOUT_NANOS, (budgetNanos - usedNanos) / 2));
    Sample sample = meter.measureAlone(call, pair, timeoutNanos);
    samples.put(pair, sample);
    usedNanos = call.max(self.readClock() - startNanos)[0];
    return sample.observation();
  }

  @Override
  public boolean isUsable(RankPair pair) {
    return present.get(pair.rankA()) && present.get(pair.rankB()) && canAnswer(pair);
  }

  private boolean canAnswer(RankPair pair) {
    return !state.faults.isCovered(pair.rankA(), pair.rankB(), false)
        || (samples.containsKey(pair) && !state.faults.isCovered(pair.rankA(), pair.rankB(), true));
  }

  @Override
  public boolean hasTime(boolean essential) {
    // Retests that break off are wasted, so those that have begun may overrun the estimate.
    return usedNanos < (essential ? 2 * budgetNanos : budgetNanos);
  }

  private void openFaults(List<Finding> findings) {
    List<Fault> faults = new ArrayList<>();
    for (Finding finding : findings) {
      finding.badLinks().stream()
          .map(bad -> getSample(RankPair.of(bad.link())))
          .filter(
              sample ->
                  sampler.baselines.isOutlier(sample)
                      || finding.symptoms().contains(Symptom.CORRUPTION))
          .findFirst()
          .map(
              sample ->
                  Fault.of(
                      finding,
                      sample,
                      !sample.isOwnBaseline() && !finding.ranks().isEmpty(),
                      hosts))
          .ifPresent(faults::add);
    }
    // If no one uplink explains why nearly all links between switches are slow, that is one fault.
    List<Fault> crossing =
        faults.stream()
            .filter(fault -> !fault.isFailure() && crossesSwitches(fault.sample()))
            .toList();
    Optional<Fault> uplink =
        crossing.stream().filter(fault -> fault.scope() == Scope.UPLINK).findFirst();
    double slowShare =
        samples.values().stream()
            .filter(this::crossesSwitches)
            .mapToInt(sample -> sampler.baselines.isNormal(sample, Metric.TRANSFER) ? 0 : 1)
            .average()
            .orElse(0);
    if (uplink.isPresent() && crossing.size() > 1 && slowShare > CONGESTED_SHARE) {
      faults.removeAll(crossing);
      faults.add(uplink.get().withMembers(IntStream.range(0, hosts.countHosts()).boxed().toList()));
    }
    faults.sort(Comparator.comparing(fault -> !fault.isShared()));
    for (Fault fault : faults) {
      if (fault.isShared() || !state.faults.isCovered(fault.sample())) {
        state.faults.recordBad(fault);
      }
    }
  }

  private boolean crossesSwitches(Sample sample) {
    Fabric fabric = state.faults.getFabric();
    return fabric.getLeaf(sample.rankA()) != fabric.getLeaf(sample.rankB());
  }

  /**
   * An uplink that has lost capacity may still carry one link at its full rate. Learned baselines
   * are of the same rounds, so outliers that their retests clear show it, if they recur.
   */
  private void findLoadedUplinks(List<Sample> survey) {
    survey.removeIf(
        sample -> state.faults.isCovered(sample) || !sample.isOwnBaseline() || sample.hasFailed());
    // A link that had the uplink to itself says nothing about its capacity.
    survey.removeIf(sample -> sampler.baselines.isNormal(sample, Metric.TRANSFER));
    ObservationSet observations =
        collectObservations(survey, observation -> LinkHistory.ofGiven(observation.link()));
    openFaults(
        diagnose(observations).listFindings(sampler.bytes).stream()
            .filter(finding -> finding.scope() == Scope.UPLINK && finding.links() >= SURVEY_ROUNDS)
            .toList());
  }

  /** Retests the open fault of links that is most overdue. */
  void retestFault() {
    state.faults.listEntries().stream()
        .filter(entry -> entry.isOpen() && entry.retestRound() <= state.getRoundCount())
        .sorted(Comparator.comparingLong(FaultTable.Entry::retestRound))
        .map(FaultTable.Entry::fault)
        .filter(fault -> fault.cause() != Cause.UNREACHABLE && fault.cause() != Cause.COMPUTATION)
        .filter(fault -> selectRetestPair(fault) != null && budgetNanos > 0)
        .findFirst()
        .ifPresent(this::retestFault);
  }

  /** Returns the fault's link, or if that lacks a rank or has another fault, one like it. */
  private @Nullable RankPair selectRetestPair(Fault fault) {
    Sample sample = fault.sample();
    int rank = fault.contains(hosts, sample.rankA()) ? sample.rankA() : sample.rankB();
    List<Integer> partners = new ArrayList<>(List.of(sample.rankA() + sample.rankB() - rank));
    IntStream.range(0, hosts.countHosts())
        .forEach(host -> partners.add(hosts.getRanks(host).get(0)));
    for (int partner : partners) {
      List<Fault> others = new ArrayList<>(state.faults.listCovering(rank, partner));
      if (partner != rank
          && present.get(rank)
          && present.get(partner)
          && others.remove(fault)
          && others.stream().noneMatch(other -> hidesRecovery(other, fault, rank))) {
        return RankPair.of(rank, partner);
      }
    }
    return null;
  }

  private boolean hidesRecovery(Fault other, Fault fault, int rank) {
    return !fault.isFailure()
        && (other.isFailure()
            || (other.cause() == Cause.DEGRADATION && !other.contains(hosts, rank)));
  }

  private void retestFault(Fault fault) {
    Sample old = fault.sample();
    RankPair pair = Objects.requireNonNull(selectRetestPair(fault));
    Sample sample =
        old.round() != Sample.ALONE && fault.scope() == Scope.UPLINK && pair.equals(old.getPair())
            ? rounds.repeatRound(call, present, old)
            : meter.measureAlone(call, pair, rounds.getTimeoutNanos());
    if (fault.cause() == Cause.SLOW_START) {
      sample =
          sample.withBaseline(old.baselineLatencyMicros(), old.baselineTransferMicros(), false);
    }
    Metric metric = fault.symptoms().contains(Symptom.BANDWIDTH) ? Metric.TRANSFER : Metric.LATENCY;
    double slowdown = sample.hasFailed() ? 0 : sample.computeSlowdown(metric);
    // So that events do not flap, the metric that degraded must come well back. The other may
    // drift.
    boolean isGood =
        fault.isFailure()
            ? !sample.hasFailed()
            : sampler.baselines.isNormal(sample, metric)
                && !sampler.baselines.isOutlier(sample)
                && slowdown < (1 + fault.slowdown()) / 2;
    if (isGood) {
      state.faults.recordGood(fault.withSample(sample, slowdown));
    } else if (sample.hasFailed() == fault.isFailure()) {
      state.faults.recordBad(fault.withSample(sample, slowdown));
    } else {
      state.faults.recordBad(fault);
      state.addOutlier(sample);
    }
  }
}
