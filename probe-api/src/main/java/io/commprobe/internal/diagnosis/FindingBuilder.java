package io.commprobe.internal.diagnosis;

import io.commprobe.internal.util.HostIndex;
import io.commprobe.internal.util.KeyedTable;
import io.commprobe.internal.util.Longs;
import io.commprobe.internal.util.Reducer;
import io.commprobe.links.Direction;
import io.commprobe.links.Finding;
import io.commprobe.links.Finding.BadLink;
import io.commprobe.links.Finding.Scope;
import io.commprobe.links.Link;
import io.commprobe.links.Symptom;
import io.commprobe.links.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Turns causes into findings, each with its link counts and its worst links. */
final class FindingBuilder {
  private static final int MAX_FINDINGS = 4096;

  /** The causes of one finding: several ranks of one host, or one other component. */
  private record Subject(Scope scope, List<Component> components) {}

  /** A bad link of the finding with this index. */
  private record Sample(int index, Link link) {}

  private final HostIndex hosts;
  private final TierThresholds thresholds;
  private final RootCauseAnalysis analysis;
  private final int bytes;
  private final List<Subject> subjects = new ArrayList<>();
  private final Map<Component, Integer> indexOfCause = new HashMap<>();

  private FindingBuilder(
      HostIndex hosts, TierThresholds thresholds, RootCauseAnalysis analysis, int bytes) {
    this.hosts = hosts;
    this.thresholds = thresholds;
    this.analysis = analysis;
    this.bytes = bytes;
  }

  /** Returns the findings, the widest cause first. */
  static List<Finding> build(
      HostIndex hosts, LinkSource links, TierThresholds thresholds, int bytes, Reducer reducer) {
    RootCauseAnalysis analysis = RootCauseAnalysis.analyze(hosts, links, thresholds, reducer);
    if (analysis.getCauses().isEmpty()) {
      return List.of();
    }
    FindingBuilder builder = new FindingBuilder(hosts, thresholds, analysis, bytes);
    builder.groupCauses();
    return builder.collectFindings(links, reducer);
  }

  private void groupCauses() {
    Map<Object, Integer> indexOfGroup = new HashMap<>();
    analysis.getCauses().keySet().stream()
        .sorted(Comparator.comparing(Component::kind))
        .limit(MAX_FINDINGS)
        .forEach(
            cause -> {
              Scope scope = getScope(cause);
              Object group =
                  cause.kind() == Component.Kind.RANK
                      ? List.of(scope, hosts.getHost(cause.first()))
                      : cause;
              int index = indexOfGroup.computeIfAbsent(group, added -> subjects.size());
              if (index == subjects.size()) {
                subjects.add(new Subject(scope, new ArrayList<>()));
              }
              subjects.get(index).components.add(cause);
              indexOfCause.put(cause, index);
            });
  }

  private Scope getScope(Component cause) {
    return switch (cause.kind()) {
      case UPLINK -> Scope.UPLINK;
      case HOST -> Scope.HOST;
      case HOST_PAIR -> Scope.HOST_PAIR;
      case RANK -> cause.local() || analysis.hasSlowCpu(cause.first()) ? Scope.CPU : Scope.RANK;
      case LINK -> Scope.LINK;
    };
  }

  private List<Finding> collectFindings(LinkSource links, Reducer reducer) {
    KeyedTable counts =
        new KeyedTable(KeyedTable.Merge.SUM, KeyedTable.Merge.SUM, KeyedTable.Merge.SUM);
    List<Sample> samples = new ArrayList<>();
    links.forEach(
        link -> {
          int previous = -1;
          for (Component cause : analysis.findCauses(link)) {
            int index = indexOfCause.getOrDefault(cause, previous);
            if (index != previous) {
              boolean bad = RootCauseAnalysis.isBad(link);
              counts.add(index, 1, bad ? 1 : 0, link.verdict() == Verdict.FAILED ? 1 : 0);
              if (bad) {
                samples.add(new Sample(index, link));
              }
            }
            previous = index;
          }
        });
    Map<Integer, List<BadLink>> badLinks = new HashMap<>();
    for (Sample sample :
        decode(
            reducer.reduce(
                encodeWorst(samples),
                (first, second) -> encodeWorst(decode(Longs.concat(first, second)))))) {
      badLinks
          .computeIfAbsent(sample.index, index -> new ArrayList<>())
          .add(describeLink(sample.link));
    }
    List<Finding> findings = new ArrayList<>();
    counts
        .reduce(reducer)
        .forEach(
            (index, row) ->
                findings.add(
                    createFinding(
                        subjects.get(index.intValue()),
                        row[0],
                        row[1],
                        row[2],
                        badLinks.getOrDefault(index.intValue(), List.of()))));
    return findings;
  }

  private long[] encodeWorst(List<Sample> samples) {
    samples.sort(
        Comparator.comparingInt(Sample::index)
            .thenComparingDouble(sample -> -thresholds.computeSeverity(sample.link))
            .thenComparingLong(sample -> Longs.pack(sample.link.rankA(), sample.link.rankB())));
    LongStream.Builder encoded = LongStream.builder();
    for (int i = 0; i < samples.size(); i++) {
      if (i < Diagnosis.MAX_BAD_LINKS
          || samples.get(i - Diagnosis.MAX_BAD_LINKS).index != samples.get(i).index) {
        encoded.add(samples.get(i).index);
        Arrays.stream(LinkCodec.encode(List.of(samples.get(i).link))).forEach(encoded);
      }
    }
    return encoded.build().toArray();
  }

  private static List<Sample> decode(long[] encoded) {
    List<Sample> samples = new ArrayList<>();
    for (int offset = 0; offset < encoded.length; offset += 1 + LinkCodec.LONG_COUNT) {
      samples.add(new Sample((int) encoded[offset], LinkCodec.decodeAt(encoded, offset + 1)));
    }
    return samples;
  }

  private BadLink describeLink(Link link) {
    Set<Channel> channels = EnumSet.allOf(Channel.class);
    channels.removeIf(channel -> !channel.isBad(link, link.rankA(), thresholds));
    Set<Symptom> symptoms = EnumSet.noneOf(Symptom.class);
    for (Channel channel : channels) {
      symptoms.add(
          switch (channel) {
            case LATENCY -> Symptom.LATENCY;
            case SEND, RECEIVE -> Symptom.BANDWIDTH;
            case INTERMITTENT -> Symptom.INTERMITTENT;
            case FAILURE ->
                link.hasFlag(Link.Flag.CORRUPTED) ? Symptom.CORRUPTION : Symptom.TIMEOUT;
          });
    }
    return new BadLink(
        link,
        symptoms,
        Channel.toDirection(channels),
        getComparedMicros(Metric.LATENCY, link),
        getComparedMicros(Metric.TRANSFER, link));
  }

  private float getComparedMicros(Metric metric, Link link) {
    double limit = thresholds.getLimitMicros(metric, link);
    return (float)
        (metric.getMicros(link) > limit ? limit : thresholds.getReferenceMicros(metric, link));
  }

  private Finding createFinding(
      Subject subject, long linkCount, long badCount, long failedCount, List<BadLink> badLinks) {
    Set<Channel> channels = EnumSet.noneOf(Channel.class);
    subject.components.forEach(
        cause -> channels.addAll(analysis.getCauses().getOrDefault(cause, Set.of())));
    Set<Symptom> symptoms = EnumSet.noneOf(Symptom.class);
    badLinks.forEach(badLink -> symptoms.addAll(badLink.symptoms()));
    // One link's noisy latency is no symptom of a host whose bandwidth is low.
    if (!channels.contains(Channel.LATENCY) && symptoms.size() > 1) {
      symptoms.remove(Symptom.LATENCY);
    }
    Component cause = subject.components.get(0);
    List<Integer> ranks =
        switch (cause.kind()) {
          case RANK ->
              subject.components.stream().map(Component::first).distinct().sorted().toList();
          case LINK -> List.of(cause.first(), cause.second());
          case UPLINK, HOST, HOST_PAIR -> List.of();
        };
    List<Integer> hostNumbers =
        switch (cause.kind()) {
          case UPLINK ->
              IntStream.range(0, hosts.countHosts())
                  .filter(
                      host ->
                          thresholds.getTopology().getGroup(cause.second(), host) == cause.first())
                  .boxed()
                  .toList();
          case HOST -> List.of(cause.first());
          case HOST_PAIR -> List.of(cause.first(), cause.second());
          case RANK -> List.of(hosts.getHost(cause.first()));
          case LINK -> ranks.stream().map(hosts::getHost).toList();
        };
    List<String> names = hostNumbers.stream().map(hosts::getName).toList();
    Verdict verdict = failedCount == badCount ? Verdict.FAILED : Verdict.SLOW;
    Direction direction = Channel.toDirection(channels);
    Finding undescribed =
        new Finding(
            subject.scope, ranks, names, verdict, badCount, "", symptoms, direction, badLinks, 2);
    String description =
        FindingText.describe(undescribed, linkCount, cause.local(), thresholds, bytes);
    return new Finding(
        subject.scope,
        ranks,
        names,
        verdict,
        badCount,
        description,
        symptoms,
        direction,
        badLinks,
        2);
  }
}
