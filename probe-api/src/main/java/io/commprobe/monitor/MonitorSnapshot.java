package io.commprobe.monitor;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Result;
import io.commprobe.monitor.LinkEvent.Speed;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a monitor knows on one rank. It is saved and printed like any other result.
 *
 * @param bytes the message size of the bandwidths
 * @param faults the open faults, each with its latest values
 * @param hosts the latest values of each host that has been measured
 * @param links the latest sample of each link, ordered by ranks. In a large job these are the most
 *     recent ones only: 8192 on rank 0, and at least 256 elsewhere
 * @param coverage how much of the job has been measured
 * @param hostsWithoutBaseline the hosts that a saved baseline lacks; empty if none was given
 * @param statistics the monitor's rounds and cost on this rank
 * @param elapsed the time since the monitor's start
 * @param timeline the latest 256 events, the oldest first
 * @param step the parts of a step now; empty unless the application passes its compute time
 * @param baselineStep the same at the start of the run
 * @param caveats the caveats of this rank's measurements
 * @param conditions the job, and the time of the snapshot
 */
public record MonitorSnapshot(
    int bytes,
    List<LinkEvent> faults,
    List<HostState> hosts,
    List<LinkSample> links,
    Coverage coverage,
    List<String> hostsWithoutBaseline,
    LinkMonitor.Statistics statistics,
    Duration elapsed,
    List<LinkEvent> timeline,
    Optional<StepTimes> step,
    Optional<StepTimes> baselineStep,
    Set<Caveat> caveats,
    Conditions conditions)
    implements Result {

  /**
   * The values of a host's latest network link, or in a job on one host, of its latest link. Links
   * with a known fault elsewhere do not count.
   *
   * @param host the host's name
   * @param now the measured values; both 0 if the host does not answer
   * @param baseline the values that they were compared with
   * @param round the number of rounds that had been measured before them
   * @param age the time since they were measured
   * @param pending whether they are an outlier that awaits its retest
   */
  public record HostState(
      String host, Speed now, Speed baseline, long round, Duration age, boolean pending) {}

  /**
   * How much of the job has been measured.
   *
   * @param measuredHosts the hosts that have values
   * @param totalHosts the hosts of the job
   * @param measuredLinks the links of the schedule that have been measured at least once
   * @param totalLinks the links of the schedule
   * @param skippedRounds the rounds that this rank skipped because it or others were late
   * @param sinceLastRound the time since this rank last took part in a round
   */
  public record Coverage(
      int measuredHosts,
      int totalHosts,
      long measuredLinks,
      long totalLinks,
      long skippedRounds,
      Duration sinceLastRound) {}

  /** Copies the collections. */
  public MonitorSnapshot {
    faults = List.copyOf(faults);
    hosts = List.copyOf(hosts);
    links = List.copyOf(links);
    hostsWithoutBaseline = List.copyOf(hostsWithoutBaseline);
    timeline = List.copyOf(timeline);
    caveats = Set.copyOf(caveats);
  }

  /** Returns whether every host has been measured and no fault is open. */
  public boolean healthy() {
    return faults.isEmpty() && coverage.measuredHosts() == coverage.totalHosts();
  }

  /** Returns whether an open fault names a host, alone or with others. */
  public boolean hasFault(String host) {
    return faults.stream().anyMatch(fault -> fault.hosts().contains(host));
  }
}
