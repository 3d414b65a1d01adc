package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.LinkObservation;
import io.commprobe.internal.diagnosis.RankPair;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.Log;
import io.commprobe.links.Link;
import io.commprobe.links.Verdict;
import io.commprobe.monitor.MonitorOptions;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * Diagnoses a made-up slow rank on a state that it then discards. The first run of that code loads
 * and links it, which would take a step longer than the budget of a whole minute.
 */
final class DryRun {
  private static final int WINDOW = ComputeHistory.WINDOW;

  private DryRun() {}

  /** All ranks of the job call. */
  static void diagnoseSlowRank(
      Endpoint self, CollectiveCall call, RoundRunner rounds, HostIndex hosts) {
    BitSet all = new BitSet();
    all.set(0, self.size);
    SharedState state = new SharedState(hosts);
    ComputeHistory history = new ComputeHistory(self.rank);
    ComputeAnalysis analysis = new ComputeAnalysis(hosts, self.rank, state, history);
    for (int step = 1; step <= 2 * WINDOW; step++) {
      boolean isSlow = self.rank == 0 && step > WINDOW;
      history.recordStep(step, ComputeHistory.BLOCK_NANOS / (isSlow ? 1 : 2));
      history.updateBlock(step, step * ComputeHistory.BLOCK_NANOS);
      if (step % WINDOW == 0) {
        analysis.analyze(call, all, List.of());
      }
    }
    state.addOutlier(createSample(RankPair.of(0, self.size - 1)));
    FaultDetector.Meter meter = (unused, pair, timeoutNanos) -> createSample(pair);
    new FaultDetector(self, call, rounds, state, meter, all, self.timeoutNanos).retestOutliers();
    state.beginCall(call, true, 0);
    new EventPublisher(self.rank, hosts, MonitorOptions.builder().build(), rounds.sampler.bytes)
        .collectEvents(state.faults.listEntries(), 0)
        .forEach(event -> Log.LOG.trace("a made-up event: {}", event.toString()));
  }

  private static Sample createSample(RankPair pair) {
    float micros = pair.rankA() == 0 ? 100 : 1;
    Link link = new Link(pair.rankA(), pair.rankB(), 1, micros, micros, 0, 0, Verdict.OK, Set.of());
    return Sample.of(LinkObservation.of(link), Sample.ALONE).withBaseline(1, 1, true);
  }
}
