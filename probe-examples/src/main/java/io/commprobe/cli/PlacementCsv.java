package io.commprobe.cli;

import io.commprobe.placement.Placement;
import java.util.List;
import java.util.stream.IntStream;

/** The CSV table of a placement: one row for each present rank. A spare rank's new rank is -1. */
final class PlacementCsv {
  private PlacementCsv() {}

  static Rows createTable(Placement placement) {
    List<String> hosts = placement.conditions().hosts();
    return new Rows(
        "rank,host,new_rank",
        () ->
            IntStream.range(0, placement.newRanks().size())
                .mapToObj(
                    i -> List.of(i, hosts.isEmpty() ? "" : hosts.get(i), placement.getNewRank(i))));
  }
}
