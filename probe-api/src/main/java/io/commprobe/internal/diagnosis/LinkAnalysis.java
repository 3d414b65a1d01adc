package io.commprobe.internal.diagnosis;

import io.commprobe.Conditions;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.HostIndex;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.LinkCriteria;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Symptom;
import io.commprobe.links.Topology;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The pure part of a link test, which compares links with their peers.
 *
 * @param topology the known topology; any other is inferred anew
 */
public record LinkAnalysis(HostIndex hosts, Topology topology, int bytes, LinkCriteria criteria) {
  /** Faults of single paths are rare. More than one in this many hosts are the network's noise. */
  private static final int HOSTS_PER_BAD_PATH = 4;

  /** Returns the report on values that cannot be retested. */
  public static LinkReport diagnoseMatrix(
      LinkMatrix matrix,
      Conditions conditions,
      int bytes,
      LinkCriteria criteria,
      Topology topology) {
    Checks.requireBetween(
        "the number of hosts", matrix.ranks(), matrix.ranks(), conditions.hosts().size());
    Checks.requireMessageSize(bytes);
    Topology known = topology.isKnown() ? topology.restrictTo(conditions.hosts()) : Topology.NONE;
    LinkAnalysis analysis =
        new LinkAnalysis(new HostIndex(conditions.hosts()), known, bytes, criteria);
    ObservationSet.Source source =
        action -> matrix.forEach(link -> action.accept(LinkHistory.ofGiven(link)));
    LinkMatrix.Builder classified = LinkMatrix.builder(matrix.ranks());
    return analysis
        .summarize(analysis.collect(source), source, classified::add)
        .createReport(
            "a given matrix",
            bytes,
            List.of(),
            Optional.of(classified.build()),
            Set.of(),
            conditions,
            criteria,
            Map.of());
  }

  /** Returns the links to diagnose: all, or of a very large test a sample and the outliers. */
  public ObservationSet collect(ObservationSet.Source source) {
    ObservationSet observations = ObservationSet.sample(source, hosts);
    if (observations.isSample()) {
      References references = compareWithPeers(observations).references();
      List<Symptom> symptoms = List.of(Symptom.values());
      observations.addOmitted(
          source,
          link ->
              symptoms.stream()
                  .anyMatch(symptom -> new LinkClassifier(references, symptom).isOutlier(link)));
    }
    return observations;
  }

  /** Returns the causes of the outliers, less those of single paths if they are too many. */
  public Diagnosis diagnose(ObservationSet observations) {
    return removeNoise(compareWithPeers(observations));
  }

  /** Returns the conclusions, and passes every link with its verdict to {@code sink}. */
  public Summary summarize(
      ObservationSet observations, ObservationSet.Source source, Consumer<Link> sink) {
    Diagnosis all = compareWithPeers(observations);
    Diagnosis diagnosis = removeNoise(all);
    SummaryBuilder builder =
        new SummaryBuilder(
            this,
            diagnosis,
            (PeerReferences) all.references(),
            diagnosis.causes().size() < all.causes().size());
    observations.forEachIncludingOmitted(source, history -> sink.accept(builder.classify(history)));
    return builder.build();
  }

  private Diagnosis compareWithPeers(ObservationSet observations) {
    TopologyInference.Result found =
        topology.isKnown()
            ? TopologyInference.Result.of(topology)
            : TopologyInference.infer(hosts, observations.getHistories());
    Fabric fabric = new Fabric(hosts, found.topology());
    return Diagnosis.of(
        fabric,
        new PeerReferences(
            fabric, found.maxDistanceLevel(), observations.getHistories(), bytes, criteria),
        observations);
  }

  private Diagnosis removeNoise(Diagnosis diagnosis) {
    long pathCount =
        diagnosis.causes().stream().filter(cause -> cause.confirmed() && isSlowPath(cause)).count();
    if (criteria.hasLimit()
        || pathCount <= Math.max(HOSTS_PER_BAD_PATH, hosts.countHosts() / HOSTS_PER_BAD_PATH)) {
      return diagnosis;
    }
    return new Diagnosis(
        diagnosis.fabric(),
        diagnosis.references(),
        diagnosis.observations(),
        diagnosis.causes().stream().filter(cause -> !isSlowPath(cause)).toList());
  }

  private static boolean isSlowPath(Cause cause) {
    Scope scope = cause.component().scope();
    return (scope == Scope.LINK || scope == Scope.HOST_PAIR)
        && (cause.symptom() == Symptom.BANDWIDTH || cause.symptom() == Symptom.LATENCY);
  }
}
