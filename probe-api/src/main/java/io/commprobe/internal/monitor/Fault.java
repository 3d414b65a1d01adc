package io.commprobe.internal.monitor;

import io.commprobe.internal.diagnosis.Fabric;
import io.commprobe.internal.util.EnumMasks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.Symptom;
import java.nio.LongBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A confirmed fault.
 *
 * @param members in ascending order: host numbers if the scope {@link #namesHosts}, else ranks
 * @param sample the latest sample of the link that stands for the fault
 * @param slowdown that sample's, or the computation's; 0 if there is none
 */
record Fault(
    Scope scope,
    Cause cause,
    List<Integer> members,
    Set<Symptom> symptoms,
    Sample sample,
    double slowdown) {

  /** What was observed. */
  enum Cause {
    /** Links are slower than their baselines. */
    DEGRADATION,
    /** Links are slower than their peers, and have never been faster. */
    SLOW_START,
    TIMEOUT,
    CORRUPTION,
    /** The ranks neither take part in rounds nor send heartbeats. */
    UNREACHABLE,
    COMPUTATION
  }

  /** What identifies a fault while its values change. */
  record Key(Scope scope, Cause cause, List<Integer> members) {}

  /** Returns the fault of a finding, for which {@code sample} stands. */
  static Fault of(Finding finding, Sample sample, boolean sinceStart, HostIndex hosts) {
    Set<Symptom> symptoms = EnumSet.copyOf(finding.symptoms());
    symptoms.remove(Symptom.INTERMITTENT);
    Cause slow = sinceStart ? Cause.SLOW_START : Cause.DEGRADATION;
    Cause other = symptoms.contains(Symptom.TIMEOUT) ? Cause.TIMEOUT : slow;
    Stream<Integer> members =
        namesHosts(finding.scope())
            ? finding.hosts().stream().map(name -> hosts.getHost(hosts.findRanks(name).get(0)))
            : finding.ranks().stream();
    return new Fault(
        finding.scope(),
        symptoms.contains(Symptom.CORRUPTION) ? Cause.CORRUPTION : other,
        members.sorted().toList(),
        symptoms,
        sample,
        Double.isFinite(finding.slowdown()) ? finding.slowdown() : 0);
  }

  /** Returns a fault that has no link, so that its sample is a placeholder. */
  static Fault ofComputation(List<Integer> ranks, double slowdown) {
    Sample sample = Sample.createFailed(0, 1, Link.Flag.TIMED_OUT);
    return new Fault(Scope.CPU, Cause.COMPUTATION, ranks, Set.of(), sample, slowdown);
  }

  /** Returns a fault without values, of {@code rank} or of its link to {@code peer}. */
  static Fault ofFailure(Scope scope, Cause cause, int rank, int peer, HostIndex hosts) {
    // Of two hosts, neither can tell whether the other or the link between them is dead.
    Scope named =
        hosts.countRanks() == 2
            ? Scope.LINK
            : scope == Scope.HOST && hosts.countHosts() == 2 ? Scope.HOST_PAIR : scope;
    List<Integer> ends =
        named == Scope.RANK || named == Scope.HOST ? List.of(rank) : List.of(rank, peer);
    return new Fault(
        named,
        cause,
        ends.stream().map(end -> namesHosts(named) ? hosts.getHost(end) : end).sorted().toList(),
        Set.of(cause == Cause.CORRUPTION ? Symptom.CORRUPTION : Symptom.TIMEOUT),
        Sample.createFailed(rank, peer, Link.Flag.TIMED_OUT),
        0);
  }

  static boolean namesHosts(Scope scope) {
    return scope == Scope.HOST || scope == Scope.HOST_PAIR || scope == Scope.UPLINK;
  }

  @SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
  static Fault read(LongBuffer input) {
    return new Fault(
        Scope.values()[(int) input.get()],
        Cause.values()[(int) input.get()],
        LongStream.range(0, input.get()).mapToObj(index -> (int) input.get()).toList(),
        EnumMasks.decode(Symptom.class, input.get()),
        Sample.read(input),
        Double.longBitsToDouble(input.get()));
  }

  @SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
  void write(LongStream.Builder output) {
    output.add(scope.ordinal()).add(cause.ordinal()).add(members.size());
    members.forEach(output::add);
    sample.write(output.add(EnumMasks.encode(symptoms)));
    output.add(Double.doubleToLongBits(slowdown));
  }

  /** Returns whether its links cannot be measured. */
  boolean isFailure() {
    return cause == Cause.TIMEOUT || cause == Cause.CORRUPTION || cause == Cause.UNREACHABLE;
  }

  /** Returns whether it is of a host or an uplink, which many paths share. */
  boolean isShared() {
    return scope == Scope.HOST || scope == Scope.UPLINK;
  }

  Key getKey(HostIndex hosts) {
    return new Key(
        scope,
        cause,
        cause == Cause.COMPUTATION ? List.of(hosts.getHost(members.get(0))) : members);
  }

  /** Returns whether a rank is part of the component at fault. */
  boolean contains(HostIndex hosts, int rank) {
    return members.contains(namesHosts(scope) ? hosts.getHost(rank) : rank);
  }

  /** Returns whether this fault explains a bad link between two ranks. */
  boolean covers(Fabric fabric, int rankA, int rankB) {
    HostIndex hosts = fabric.getHosts();
    boolean hasA = contains(hosts, rankA);
    boolean hasB = contains(hosts, rankB);
    // A fault of the network says nothing about shared memory, nor the reverse.
    boolean isSameKind =
        hosts.isSameHost(rankA, rankB) == hosts.isSameHost(sample.rankA(), sample.rankB());
    return switch (scope) {
      case LINK, HOST_PAIR -> hasA && hasB && isSameKind;
      case HOST -> (hasA || hasB) && isSameKind;
      case UPLINK ->
          members.size() == hosts.countHosts()
              ? fabric.getLeaf(rankA) != fabric.getLeaf(rankB)
              : hasA != hasB;
      case RANK -> (hasA || hasB) && isSameKind;
      case CPU -> (hasA || hasB) && cause != Cause.COMPUTATION;
    };
  }

  Fault withMembers(List<Integer> others) {
    return new Fault(scope, cause, others, symptoms, sample, slowdown);
  }

  Fault withSample(Sample latest, double latestSlowdown) {
    return new Fault(scope, cause, members, symptoms, latest, latestSlowdown);
  }
}
