package io.commprobe.internal.linktest;

import io.commprobe.Caveat;
import io.commprobe.Mode;
import io.commprobe.Progress;
import io.commprobe.internal.diagnosis.Diagnosis;
import io.commprobe.internal.diagnosis.LinkCodec;
import io.commprobe.internal.diagnosis.WeightedPair;
import io.commprobe.internal.pair.PairRunner;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.sampling.SamplingLimits;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.EnumMasks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.links.RoundSummary;
import io.commprobe.links.Schedule;
import io.commprobe.links.Topology;
import io.commprobe.links.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Runs a schedule, retests its outliers and reports. Each link is held by its lower rank. */
public final class LinkTestRunner {
  private static final int MAX_ROUND_SUMMARIES = 65_536;

  /** A third of the default tolerance; a tighter interval would only cost time. */
  private static final double PRECISION = 0.05;

  /** Long enough for the links of a round to overlap although they do not start as one. */
  private static final long OVERLAP_NANOS = 4_000_000;

  /** A link gets this long for a message, plus 1 us a byte, unless the probe's timeout is less. */
  private static final long LINK_TIMEOUT_NANOS = 3_000_000_000L;

  /** On slow links, short attempts let more retests fit into the time that the rounds took. */
  private static final int RETEST_BUDGET_DIVISOR = 3;

  private final Endpoint self;
  private final CollectiveCall call;
  private final Schedule schedule;
  private final LinkOptions options;
  private final HostIndex hosts;
  private final LinkMeter meter;
  private final LinkMeter retestMeter;
  private final LinkMeter loadMeter;
  private final long startNanos;
  private final List<RoundSummary> summaries = new ArrayList<>();
  private long finishedRounds;

  private LinkTestRunner(
      Endpoint self,
      PairRunner pairs,
      CollectiveCall call,
      Schedule schedule,
      LinkOptions options) {
    this.self = self;
    this.call = call;
    this.schedule = schedule;
    this.options = options;
    hosts = new HostIndex(self.description.hosts());
    SamplingLimits full = SamplingLimits.of(self.options);
    SamplingLimits limits =
        new SamplingLimits(
            full.budgetNanos() / 10,
            Math.max(PRECISION, full.precision()),
            self.description.realClock() ? OVERLAP_NANOS : 0,
            full.fixed());
    meter = new LinkMeter(self, pairs, call, options.mode(), options.bytes(), limits);
    SamplingLimits retestLimits =
        new SamplingLimits(
            limits.budgetNanos() / RETEST_BUDGET_DIVISOR,
            limits.precision(),
            limits.minNanos(),
            limits.fixed());
    retestMeter = new LinkMeter(self, pairs, call, options.mode(), options.bytes(), retestLimits);
    SamplingLimits loadLimits = limits.withMaxWindow(2).withMinNanos(OVERLAP_NANOS);
    loadMeter = new LinkMeter(self, pairs, call, Mode.BIDIRECTIONAL, options.bytes(), loadLimits);
    startNanos = self.readClock();
  }

  /** Returns the same report on every rank, except for the matrix. All ranks call. */
  public static LinkReport run(
      Endpoint self,
      ControlPlane control,
      PairRunner pairs,
      Schedule schedule,
      LinkOptions options) {
    pairs.warmUp(Mode.PING_PONG);
    pairs.warmUp(Mode.STREAM);
    String description =
        control.appendSettings(
            "links of "
                + options.bytes()
                + " B as "
                + options.mode()
                + " over "
                + describeSchedule(schedule)
                + " against "
                + options.criteria()
                + (options.keepMatrix() ? ", keeping the matrix" : ""));
    return control.runOnWorkingTree(
        description,
        call ->
            self.runWithTimeout(
                LINK_TIMEOUT_NANOS + 1000L * options.bytes(),
                new LinkTestRunner(self, pairs, call, schedule, options)::runTest));
  }

  /** Returns the text by which ranks check that they have the same schedule. */
  public static String describeSchedule(Schedule schedule) {
    return schedule.description() + " (digest " + Long.toHexString(schedule.fingerprint()) + ")";
  }

  private LinkReport runTest() {
    Checks.requireBetween("the ranks in a link test", 2, WeightedPair.MAX_INDEX_COUNT, self.size);
    Checks.requireBetween(
        "the number of pairs in the schedule", 1, Long.MAX_VALUE, schedule.pairs());
    List<Link> links = new ArrayList<>();
    for (long round = 0; round < schedule.rounds(); round++) {
      call.setPhase("in round " + round + " of the link test");
      runRound(round, links);
      reportProgress(schedule.rounds() - round - 1);
    }
    call.setPhase("while retesting and diagnosing the links");
    long roundsNanos = call.max(self.readClock() - startNanos)[0];
    RetestRounds retestRounds =
        new RetestRounds(self, call, retestMeter, hosts, this::reportProgress);
    OutlierRetester.Result result =
        new OutlierRetester(self.rank, hosts, links, options, call, retestRounds)
            .run(
                roundsNanos,
                causes ->
                    CrossChecks.plan(
                        causes.listBadNetworkLinks(), schedule, self.description.hosts()));
    Diagnosis diagnosis =
        Diagnosis.conclude(
            hosts,
            result.links()::forEach,
            result.thresholds(),
            options.bytes(),
            options.criteria(),
            call);
    List<Finding> findings =
        diagnosis.findings().isEmpty()
            ? new UplinkLoadTest(self.rank, hosts, loadMeter, call, options, this::reportProgress)
                .run(result.thresholds(), result.links(), retestRounds.wasDisturbed())
            : diagnosis.findings();
    Optional<LinkMatrix> matrix =
        options.keepMatrix() ? gatherMatrix(result.links()) : Optional.empty();
    long[] merged =
        call.reduce(
            new long[] {EnumMasks.encode(meter.getCaveats()), System.currentTimeMillis()},
            (first, second) -> new long[] {first[0] | second[0], Math.max(first[1], second[1])});
    return new LinkReport(
        schedule.description(),
        options.bytes(),
        findings,
        diagnosis.tiers(),
        diagnosis.counts(),
        summaries,
        matrix,
        EnumMasks.decode(Caveat.class, merged[0]),
        self.createConditions(
            IntStream.range(0, self.size).boxed().toList(), options.mode(), merged[1]),
        options.criteria(),
        diagnosis.judged(),
        "",
        Topology.NONE,
        List.of(),
        Map.of());
  }

  private void reportProgress(long plannedRounds) {
    finishedRounds++;
    if (self.rank == 0) {
      options
          .progress()
          .accept(
              new Progress(
                  finishedRounds,
                  finishedRounds + plannedRounds,
                  Duration.ofNanos(self.readClock() - startNanos)));
    }
  }

  private void runRound(long round, List<Link> links) {
    Link link = meter.measureConcurrently(schedule.partner(round, self.rank), true);
    // The link count, the worst latency, the worst bandwidth and the sum of the bandwidths.
    long[] local = {0, 0, Long.MAX_VALUE, 0};
    if (link != null) {
      boolean measured = link.verdict() != Verdict.FAILED;
      links.add(
          link.withFlag(
              Link.Flag.SHARED_ADAPTER,
              measured
                  && !hosts.isSameHost(link.rankA(), link.rankB())
                  && (sharesAdapter(round, link.rankA()) || sharesAdapter(round, link.rankB()))));
      if (measured) {
        long bandwidth =
            Math.round(Link.toBytesPerSecond(options.bytes(), meter.getMedianTransferMicros()));
        local = new long[] {1, Double.doubleToLongBits(link.latencyMicros()), bandwidth, bandwidth};
      }
    }
    long[] all =
        call.reduce(
            local,
            (first, second) ->
                new long[] {
                  first[0] + second[0],
                  Math.max(first[1], second[1]),
                  Math.min(first[2], second[2]),
                  first[3] + second[3]
                });
    if (round < MAX_ROUND_SUMMARIES) {
      summaries.add(
          new RoundSummary(
              round,
              (int) all[0],
              Double.longBitsToDouble(all[1]),
              all[0] == 0 ? 0 : (double) all[2],
              (double) all[3]));
    }
  }

  /** Returns whether another rank of this rank's host has a network link in a round. */
  private boolean sharesAdapter(long round, int rank) {
    for (int other : hosts.getRanks(hosts.getHost(rank))) {
      int partner = other == rank ? -1 : schedule.partner(round, other);
      if (partner >= 0 && !hosts.isSameHost(other, partner)) {
        return true;
      }
    }
    return false;
  }

  private Optional<LinkMatrix> gatherMatrix(List<Link> links) {
    LinkMatrix.Builder matrix = self.rank == 0 ? LinkMatrix.builder(self.size) : null;
    call.gather(
        LinkCodec.encode(links),
        row -> LinkCodec.decode(row).forEach(Objects.requireNonNull(matrix)::add));
    return Optional.ofNullable(matrix).map(LinkMatrix.Builder::build);
  }
}
