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
import java.util.stream.Stream;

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
        .summarize(analysis.diagnose(analysis.collect(source)), source, classified::add)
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
      PeerReferences references = fitReferences(observations);
      List<LinkClassifier> classifiers =
          Stream.of(Symptom.values())
              .map(symptom -> new LinkClassifier(references, symptom))
              .toList();
      observations.addOmitted(
          source, link -> classifiers.stream().anyMatch(classifier -> classifier.isOutlier(link)));
    }
    return observations;
  }

  /** Returns the causes of the outliers, less those of single paths if they are too many. */
  public Diagnosis diagnose(ObservationSet observations) {
    PeerReferences references = fitReferences(observations);
    Diagnosis all = Diagnosis.of(references.getFabric(), references, observations);
    long pathCount = all.listConfirmedCauses().stream().filter(this::isSlowerThanPeerPaths).count();
    if (pathCount <= Math.max(HOSTS_PER_BAD_PATH, hosts.countHosts() / HOSTS_PER_BAD_PATH)) {
      return all;
    }
    List<Cause> others =
        all.causes().stream().filter(cause -> !isSlowerThanPeerPaths(cause)).toList();
    return new Diagnosis(all.fabric(), references, observations, others, true);
  }

  /**
   * Returns the conclusions from a result of {@link #diagnose}, and passes every link with its
   * verdict to {@code sink}.
   */
  public Summary summarize(Diagnosis diagnosis, ObservationSet.Source source, Consumer<Link> sink) {
    SummaryBuilder builder = new SummaryBuilder(this, diagnosis);
    diagnosis
        .observations()
        .forEachIncludingOmitted(source, history -> sink.accept(builder.classify(history)));
    return builder.build();
  }

  boolean hasLimit(Metric metric) {
    return metric.getLimitMicros(criteria, bytes) > 0;
  }

  private PeerReferences fitReferences(ObservationSet observations) {
    Fabric fabric =
        topology.isKnown()
            ? new Fabric(hosts, topology)
            : TopologyInference.infer(hosts, observations.getHistories());
    return new PeerReferences(fabric, observations.getHistories(), bytes, criteria);
  }

  private boolean isSlowerThanPeerPaths(Cause cause) {
    Scope scope = cause.component().scope();
    return (scope == Scope.LINK || scope == Scope.HOST_PAIR)
        && ((cause.symptom() == Symptom.BANDWIDTH && !hasLimit(Metric.TRANSFER))
            || (cause.symptom() == Symptom.LATENCY && !hasLimit(Metric.LATENCY)));
  }
}
