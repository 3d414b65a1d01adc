package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkOptions;
import io.commprobe.links.LinkReport;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The cost of the default link test in large simulated jobs. Runs without MPI, and takes {@code
 * time|memory|diagnosis HOST_COUNT RANKS_PER_HOST}.
 */
public final class ScaleBench {
  private static final int HOSTS_PER_RACK = 8;
  private static final int SLOW_HOST = 1;
  private static final double ADAPTER_BYTES_PER_SECOND = 12e9;
  private static final double NOISE = 0.03;
  private static final SimulatedLink IN_HOST = SimulatedLink.of(0.4, 9e9);
  private static final SimulatedLink IN_RACK = SimulatedLink.of(1.5, ADAPTER_BYTES_PER_SECOND);
  private static final SimulatedLink CROSS_RACK = SimulatedLink.of(2.3, ADAPTER_BYTES_PER_SECOND);

  private final int ranksPerHost;
  private final List<String> hosts;
  private final String label;

  private ScaleBench(int hostCount, int ranksPerHost) {
    this.ranksPerHost = ranksPerHost;
    hosts =
        IntStream.range(0, hostCount * ranksPerHost)
            .mapToObj(rank -> "node" + rank / ranksPerHost)
            .toList();
    label = hosts.size() + " ranks on " + hostCount + " hosts, ";
  }

  /** Prints the values of one job size. */
  public static void main(String[] args) {
    ScaleBench bench = new ScaleBench(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    switch (args[0]) {
      case "time" -> {
        bench.timeLinkTest("healthy", List.of());
        bench.timeLinkTest("one slow host", List.of("node" + SLOW_HOST));
      }
      case "memory" -> bench.measureMemory();
      case "diagnosis" -> bench.timeDiagnosis();
      default -> throw new IllegalArgumentException("unknown measurement: " + args[0]);
    }
  }

  private SimulatedLink getLink(int from, int to) {
    int fromHost = from / ranksPerHost;
    int toHost = to / ranksPerHost;
    if (fromHost == toHost) {
      return IN_HOST;
    }
    return fromHost / HOSTS_PER_RACK == toHost / HOSTS_PER_RACK ? IN_RACK : CROSS_RACK;
  }

  private SimulatedNetwork createNetwork(List<String> slowHosts) {
    return SimulatedNetwork.builder(hosts.size())
        .hosts(hosts)
        .links(this::getLink)
        .adapters(host -> ADAPTER_BYTES_PER_SECOND / (slowHosts.contains(host) ? 2 : 1))
        .noise(NOISE)
        .spikes(0.01, 10)
        .seed(1)
        .build();
  }

  private void timeLinkTest(String scenario, List<String> slowHosts) {
    long startNanos = System.nanoTime();
    List<Long> endNanosOfRank =
        createNetwork(slowHosts)
            .run(
                comm -> {
                  verifyFaultyHosts(Probe.over(comm).links(), slowHosts);
                  return comm.nanoTime();
                });
    double realSeconds = (System.nanoTime() - startNanos) / 1e9;
    long endNanos = endNanosOfRank.stream().mapToLong(Long::longValue).max().orElseThrow();
    BenchmarkOutput.print(label + scenario + ", simulated time", endNanos / 1e9, "s");
    BenchmarkOutput.print(label + scenario + ", real time", realSeconds, "s");
  }

  /** Samples the live heap after the last round and the last retest, when ranks hold most links. */
  private void measureMemory() {
    long initialBytes = measureLiveBytes();
    long[] peakBytes = {initialBytes};
    LinkOptions options =
        LinkOptions.builder()
            .onProgress(
                progress -> {
                  if (progress.done() == progress.total()) {
                    peakBytes[0] = Math.max(peakBytes[0], measureLiveBytes());
                  }
                })
            .build();
    List<String> slowHosts = List.of("node" + SLOW_HOST);
    verifyFaultyHosts(
        createNetwork(slowHosts).run(comm -> Probe.over(comm).links(options)).get(0), slowHosts);
    double bytesPerRank = (double) (peakBytes[0] - initialBytes) / hosts.size();
    BenchmarkOutput.print(label + "live heap per rank", bytesPerRank / 1e3, "kB");
  }

  private static long measureLiveBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private void timeDiagnosis() {
    int bytes = LinkOptions.builder().build().bytes();
    SplittableRandom random = new SplittableRandom(1);
    LinkMatrix.Builder builder = LinkMatrix.builder(hosts.size());
    for (int from = 0; from < hosts.size(); from++) {
      for (int to = from + 1; to < hosts.size(); to++) {
        SimulatedLink link = getLink(from, to);
        double scale = Math.exp(NOISE * random.nextGaussian());
        boolean slow = (from / ranksPerHost == SLOW_HOST) != (to / ranksPerHost == SLOW_HOST);
        double transferMicros = link.oneWayMicros(bytes) * scale * (slow ? 2 : 1);
        builder.add(Link.of(from, to, link.oneWayMicros(1) * scale, transferMicros));
      }
    }
    LinkMatrix matrix = builder.build();
    Runnable diagnose =
        () ->
            verifyFaultyHosts(
                LinkReport.diagnose(matrix, hosts, bytes), List.of("node" + SLOW_HOST));
    double millis = BenchmarkOutput.computeMedian(3, () -> BenchmarkOutput.measureMillis(diagnose));
    BenchmarkOutput.print(label + "diagnosis of all pairs", millis / 1e3, "s");
  }

  private static void verifyFaultyHosts(LinkReport report, List<String> expectedHosts) {
    if (!report.getFaultyHosts().equals(expectedHosts)) {
      throw new AssertionError(
          "expected the hosts " + expectedHosts + ", but the findings are " + report.findings());
    }
  }
}
