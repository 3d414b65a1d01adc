package io.commprobe.links;

import io.commprobe.SharedData;
import io.commprobe.testing.SimulatedLink;
import io.commprobe.testing.SimulatedNetwork;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;

/** A real cluster's table of host pairs, as a matrix or as a simulated network. */
final class ReplayedMatrix {
  private static final int BYTES = 1 << 20;

  /** The values of a table that has none of that kind, or whose cell is empty. */
  private static final Values DEFAULT = new Values(1.5, 3e9);

  private record Values(double latencyMicros, double bytesPerSecond) {}

  private final Map<List<String>, Values> rows = new HashMap<>();
  private final List<String> hosts;

  /** Reads a file of {@code ../shared/data/matrices}. */
  ReplayedMatrix(String name) {
    TreeSet<String> names = new TreeSet<>();
    try {
      List<String> lines = Files.readAllLines(SharedData.resolve("matrices/" + name + ".csv"));
      for (String line : lines.subList(1, lines.size())) {
        String[] cells = line.split(",", -1);
        names.addAll(List.of(cells[0], cells[1]));
        rows.put(
            List.of(cells[0], cells[1]),
            new Values(parseCell(cells[2]), parseCell(cells[3]) * 1e6));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    hosts = List.copyOf(names);
  }

  private static double parseCell(String cell) {
    return cell.isEmpty() ? 0 : Double.parseDouble(cell);
  }

  List<String> listHosts() {
    return hosts;
  }

  /** Returns 3 to 16 random hosts. */
  List<String> drawAllocation(Random random) {
    List<String> shuffled = new ArrayList<>(hosts);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, 3 + random.nextInt(Math.min(16, hosts.size()) - 2));
  }

  private Values findValues(String from, String to) {
    return rows.getOrDefault(List.of(from, to), rows.get(List.of(to, from)));
  }

  /** Diagnoses the whole table, without the values that it lacks. */
  LinkReport diagnose() {
    LinkMatrix.Builder matrix = LinkMatrix.builder(hosts.size());
    for (int b = 1; b < hosts.size(); b++) {
      for (int a = 0; a < b; a++) {
        Values forward = findValues(hosts.get(a), hosts.get(b));
        Values reverse = findValues(hosts.get(b), hosts.get(a));
        if (forward != null) {
          matrix.add(
              Link.of(
                  a,
                  b,
                  forward.latencyMicros,
                  Link.toBytesPerSecond(BYTES, forward.bytesPerSecond),
                  Link.toBytesPerSecond(BYTES, reverse.bytesPerSecond)));
        }
      }
    }
    return LinkReport.diagnose(matrix.build(), hosts, BYTES);
  }

  /** Runs {@code links()} on some hosts, of which the first has a share of its bandwidth. */
  LinkReport replay(List<String> allocation, double firstHostShare, long seed) {
    SimulatedNetwork.Builder network =
        SimulatedNetwork.builder(allocation.size())
            .hosts(allocation)
            .noise(0.03)
            .spikes(0.01, 10)
            .seed(seed)
            .links(
                (from, to) -> {
                  Values found = findValues(allocation.get(from), allocation.get(to));
                  Values values = found == null ? DEFAULT : found;
                  return SimulatedLink.of(
                      (values.latencyMicros > 0 ? values : DEFAULT).latencyMicros,
                      (values.bytesPerSecond > 0 ? values : DEFAULT).bytesPerSecond
                          * (from == 0 || to == 0 ? firstHostShare : 1));
                });
    return TestCluster.runTest(network, LinkOptions.builder());
  }
}
