package io.commprobe.bench;

import io.commprobe.Probe;
import io.commprobe.mpi.MpiProbe;
import io.commprobe.placement.CommunicationGraph;
import java.util.List;

/** Times {@code computePlacement} and {@code links} in turn, in one job. */
public final class PlacementCallBench {
  private PlacementCallBench() {}

  public static void main(String[] args) {
    try (Probe probe = MpiProbe.start()) {
      CommunicationGraph graph =
          CommunicationGraph.ofGrid(List.of(probe.size() / 2, 2), List.of(65_536L, 65_536L), true);
      for (String call : List.of("first", "second")) {
        double millis = BenchmarkOutput.measureMillis(() -> probe.computePlacement(graph));
        double linksMillis = BenchmarkOutput.measureMillis(probe::links);
        BenchmarkOutput.print(call + " computePlacement", millis, "ms");
        BenchmarkOutput.print(call + " computePlacement over links", millis / linksMillis, "x");
      }
    }
  }
}
