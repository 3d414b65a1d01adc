package io.commprobe.links;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.ProbeException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class SchedulePropertiesTest {
  @Property(generation = GenerationMode.EXHAUSTIVE)
  void allPairsPairsEveryTwoRanksOnce(@ForAll @IntRange(min = 2, max = 200) int ranks) {
    Schedule schedule = Schedule.allPairs(ranks);
    assertThat(schedule.rounds()).isEqualTo(ranks % 2 == 0 ? ranks - 1 : ranks);
    assertThat(collectPairs(schedule)).isEqualTo(selectPairs(ranks, (a, b) -> true));
    assertThat(collectPairs(schedule.shuffled(ranks))).isEqualTo(collectPairs(schedule));
  }

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void bisectionCrossesTheCutOnce(@ForAll @IntRange(min = 2, max = 200) int ranks) {
    Schedule schedule = Schedule.bisection(ranks);
    assertThat(schedule.rounds()).isEqualTo((ranks + 1) / 2);
    assertThat(collectPairs(schedule))
        .isEqualTo(selectPairs(ranks, (a, b) -> a < ranks / 2 && b >= ranks / 2));
    assertThat(findFarSide(schedule.shuffled(ranks)).cardinality())
        .isIn(ranks / 2, (ranks + 1) / 2);
  }

  @Property(tries = 100, seed = "1")
  void byHostPairsRanksOfDifferentHosts(
      @ForAll("generateLayouts") List<String> hosts, @ForAll long seed) {
    Schedule schedule = Schedule.byHost(hosts);
    BitSet expected = selectPairs(hosts.size(), (a, b) -> !hosts.get(a).equals(hosts.get(b)));
    List<Integer> sizes =
        hosts.stream().distinct().map(h -> Collections.frequency(hosts, h)).sorted().toList();
    int count = sizes.size();
    int rounds = (count - 1) * sizes.get(count - 1) + (count % 2) * sizes.get(count - 2);
    for (Schedule variant : List.of(schedule, schedule.shuffled(seed))) {
      assertThat(variant.rounds()).isEqualTo(rounds);
      assertThat(collectPairs(variant)).isEqualTo(expected);
      assertThat(isEachHostPairedWithOneHost(variant, hosts)).isTrue();
    }
  }

  @Property(tries = 200, seed = "6")
  void hostAwareCoversHostsAndRanksWithoutSharingAnAdapter(
      @ForAll("generateLayouts") List<String> hosts, @ForAll long seed) {
    int ranks = hosts.size();
    long hostCount = hosts.stream().distinct().count();
    int largest =
        hosts.stream().mapToInt(host -> Collections.frequency(hosts, host)).max().orElseThrow();
    for (Schedule schedule :
        List.of(Schedule.hostAware(hosts), Schedule.hostAware(hosts).shuffled(seed))) {
      assertThat(schedule.rounds()).isLessThanOrEqualTo(Math.max(hostCount, 2 * largest) + largest);
      BitSet network = collectPairs(schedule);
      BitSet local = selectPairs(ranks, (a, b) -> hosts.get(a).equals(hosts.get(b)));
      assertThat(local.stream().allMatch(network::get)).isTrue();
      network.andNot(local);
      assertThat(findReachedRanks(network, ranks).cardinality()).isEqualTo(ranks);
      assertThat(
              network.stream()
                  .mapToObj(pair -> Set.of(hosts.get(pair / ranks), hosts.get(pair % ranks)))
                  .distinct()
                  .count())
          .isEqualTo(hostCount * (hostCount - 1) / 2);
      for (long round = 0; round < schedule.rounds(); round++) {
        long current = round;
        List<String> senders =
            IntStream.range(0, ranks)
                .filter(
                    rank ->
                        schedule.partner(current, rank) >= 0
                            && !hosts.get(rank).equals(hosts.get(schedule.partner(current, rank))))
                .mapToObj(hosts::get)
                .toList();
        assertThat(senders.size()).isEqualTo(Set.copyOf(senders).size());
      }
    }
  }

  @Property(generation = GenerationMode.EXHAUSTIVE)
  void hostAwareOnOneHostIsAllPairs(@ForAll @IntRange(min = 2, max = 20) int ranks) {
    assertThat(collectPairs(Schedule.hostAware(Collections.nCopies(ranks, "node"))))
        .isEqualTo(collectPairs(Schedule.allPairs(ranks)));
  }

  @Property(tries = 100, seed = "2")
  void noHostStraddlesTheCut(@ForAll("generateLayouts") List<String> hosts, @ForAll long seed) {
    Schedule schedule = Schedule.bisectionByHost(hosts);
    long count = hosts.stream().distinct().count();
    for (Schedule variant : List.of(schedule, schedule.shuffled(seed))) {
      BitSet far = findFarSide(variant);
      List<String> farHosts = far.stream().mapToObj(hosts::get).distinct().toList();
      assertThat((long) farHosts.size()).isIn(count / 2, (count + 1) / 2);
      assertThat(hosts.stream().filter(farHosts::contains)).hasSize(far.cardinality());
      assertThat(variant.rounds())
          .isEqualTo(Math.max(far.cardinality(), hosts.size() - far.cardinality()));
    }
  }

  @Property(tries = 100, seed = "3")
  void listedPairsOccurOnce(@ForAll @IntRange(min = 2, max = 200) int ranks, @ForAll long seed) {
    List<int[]> pairs = createRandomPairs(ranks, seed);
    BitSet expected = new BitSet();
    List<int[]> reversedTwice = new ArrayList<>(pairs);
    for (int[] pair : pairs) {
      expected.set(Math.min(pair[0], pair[1]) * ranks + Math.max(pair[0], pair[1]));
      reversedTwice.add(0, new int[] {pair[1], pair[0]});
    }
    Schedule schedule = Schedule.ofPairs(ranks, pairs);
    assertThat(collectPairs(schedule)).isEqualTo(expected);
    assertThat(collectPairs(schedule.shuffled(seed))).isEqualTo(expected);
    assertThat(Schedule.ofPairs(ranks, reversedTwice)).isEqualTo(schedule);
  }

  @Property(tries = 60, seed = "4")
  void serialRunsTheSamePairsOneARound(@ForAll("schedules") Schedule schedule) {
    assertThat(schedule.serial().rounds()).isEqualTo(schedule.pairs());
    assertThat(collectPairs(schedule.serial())).isEqualTo(collectPairs(schedule));
  }

  @Property(tries = 150, seed = "5")
  void aScreenReachesEveryRankOrNamesRoundsThatDo(
      @ForAll("schedules") Schedule schedule, @ForAll @IntRange(min = 1, max = 8) int requested) {
    int rounds = requested;
    try {
      schedule.screen(requested);
    } catch (ProbeException tooFew) {
      rounds = Integer.parseInt(tooFew.getMessage().replaceAll(".*at least (\\d+) .*", "$1"));
    }
    Schedule screen = schedule.screen(rounds);
    BitSet all = collectPairs(schedule);
    BitSet screened = collectPairs(screen);
    assertThat(screen.rounds()).isEqualTo(Math.min(rounds, schedule.rounds()));
    assertThat(screened.stream().allMatch(all::get)).isTrue();
    assertThat(findReachedRanks(screened, screen.ranks()))
        .isEqualTo(findReachedRanks(all, screen.ranks()));
    assertThat(collectPairs(screen.serial())).isEqualTo(screened);
  }

  /** Blocks, ranks assigned round robin to hosts, and random hosts of unequal size. */
  @Provide
  Arbitrary<List<String>> generateLayouts() {
    return Arbitraries.randomValue(
        random -> {
          int ranks = 2 + random.nextInt(199);
          int hosts = 2 + random.nextInt(Math.min(ranks - 1, random.nextBoolean() ? 6 : 60));
          int style = random.nextInt(3);
          return IntStream.range(0, ranks)
              .map(
                  rank ->
                      switch (style) {
                        case 0 -> rank * hosts / ranks;
                        case 1 -> rank % hosts;
                        default -> rank < 2 ? rank : random.nextInt(1 + random.nextInt(hosts));
                      })
              .mapToObj(host -> "node" + host)
              .toList();
        });
  }

  @Provide
  Arbitrary<Schedule> schedules() {
    return generateLayouts()
        .flatMap(
            hosts ->
                Arbitraries.of(
                    Schedule.hostAware(hosts),
                    Schedule.allPairs(hosts.size()),
                    Schedule.bisection(hosts.size()),
                    Schedule.byHost(hosts),
                    Schedule.bisectionByHost(hosts),
                    Schedule.ofPairs(
                        hosts.size(), createRandomPairs(hosts.size(), hosts.hashCode()))))
        .flatMap(schedule -> Arbitraries.of(schedule, schedule.shuffled(schedule.pairs())));
  }

  private static List<int[]> createRandomPairs(int ranks, long seed) {
    Random random = new Random(seed);
    return random
        .ints(random.nextInt(3 * ranks), 0, ranks)
        .mapToObj(a -> new int[] {a, (a + 1 + random.nextInt(ranks - 1)) % ranks})
        .toList();
  }

  /** Checks what holds for any schedule, and returns its pairs as bits {@code low * N + high}. */
  private static BitSet collectPairs(Schedule schedule) {
    BitSet paired = new BitSet();
    List<String> errors = new ArrayList<>();
    for (long round = 0; round < schedule.rounds(); round++) {
      boolean empty = true;
      for (int rank = 0; rank < schedule.ranks(); rank++) {
        int partner = schedule.partner(round, rank);
        if (partner != -1 && (partner == rank || schedule.partner(round, partner) != rank)) {
          errors.add("rank " + rank + " is not its partner's partner in round " + round);
        }
        if (partner > rank) {
          empty = false;
          if (paired.get(rank * schedule.ranks() + partner)) {
            errors.add(rank + " is paired with " + partner + " twice");
          }
          paired.set(rank * schedule.ranks() + partner);
        }
      }
      if (empty) {
        errors.add("round " + round + " is empty");
      }
    }
    assertThat(errors).isEmpty();
    assertThat(schedule.pairs()).isEqualTo(paired.cardinality());
    return paired;
  }

  private static BitSet selectPairs(int ranks, BiPredicate<Integer, Integer> requested) {
    BitSet pairs = new BitSet();
    for (int a = 0; a < ranks; a++) {
      for (int b = a + 1; b < ranks; b++) {
        pairs.set(a * ranks + b, requested.test(a, b));
      }
    }
    return pairs;
  }

  /** Checks that the pairs are exactly those across a cut, and returns the side without rank 0. */
  private static BitSet findFarSide(Schedule schedule) {
    BitSet paired = collectPairs(schedule);
    BitSet far = paired.get(0, schedule.ranks());
    assertThat(paired).isEqualTo(selectPairs(schedule.ranks(), (a, b) -> far.get(a) != far.get(b)));
    return far;
  }

  private static BitSet findReachedRanks(BitSet pairs, int ranks) {
    BitSet reached = new BitSet();
    pairs.stream().flatMap(pair -> IntStream.of(pair / ranks, pair % ranks)).forEach(reached::set);
    return reached;
  }

  private static boolean isEachHostPairedWithOneHost(Schedule schedule, List<String> hosts) {
    for (long round = 0; round < schedule.rounds(); round++) {
      Map<String, String> opposite = new HashMap<>();
      for (int rank = 0; rank < hosts.size(); rank++) {
        int partner = schedule.partner(round, rank);
        String earlier = partner < 0 ? null : opposite.put(hosts.get(rank), hosts.get(partner));
        if (earlier != null && !earlier.equals(hosts.get(partner))) {
          return false;
        }
      }
    }
    return true;
  }
}
