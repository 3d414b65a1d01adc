package io.commprobe.links;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Draws the pictures in docs/schedules.md, and fails if those on disk differ. */
class SchedulePicturesTest {
  private static final int CELL = 28;
  private static final int LEFT = 56;
  private static final int TOP = 72;

  static Stream<Arguments> listPictures() {
    return Stream.of(
        Arguments.of("host-aware", Schedule.hostAware(ScheduleTest.createHostBlocks(8, 2))),
        Arguments.of("all-pairs", Schedule.allPairs(8)),
        Arguments.of("bisection", Schedule.bisection(8)),
        Arguments.of("by-host", Schedule.byHost(ScheduleTest.createHostBlocks(8, 2))),
        Arguments.of("bisection-by-host", Schedule.bisectionByHost(listRoundRobinHosts())),
        Arguments.of(
            "listed",
            Schedule.ofPairs(8, List.of(new int[] {0, 5}, new int[] {2, 5}, new int[] {3, 7}))),
        Arguments.of("shuffled", Schedule.bisection(8).shuffled(1)),
        Arguments.of("screen", Schedule.allPairs(8).screen(2)),
        Arguments.of("serial", Schedule.bisection(8).serial()));
  }

  private static List<String> listRoundRobinHosts() {
    return List.of("a", "b", "c", "d", "a", "b", "c", "d");
  }

  @ParameterizedTest
  @MethodSource("listPictures")
  void pictureIsCurrent(String name, Schedule schedule) throws IOException {
    Path file =
        Path.of(System.getProperty("root.dir", ".."), "docs", "img", "schedule-" + name + ".svg");
    String svg = draw(schedule);
    if (Boolean.getBoolean("pictures.rewrite")) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, svg);
    }
    assertThat(file).as("stale picture: run with -Dpictures.rewrite=true").hasContent(svg);
  }

  /** A matrix of ranks in which each cell holds the round of that pair. */
  private static String draw(Schedule schedule) {
    int ranks = schedule.ranks();
    StringBuilder svg = new StringBuilder();
    svg.append(
        format(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="340" height="%d" \
            font-family="sans-serif" font-size="12" text-anchor="middle">
            <title>%s</title>
            <rect width="100%%" height="100%%" fill="white"/>
            <rect x="%d" y="%d" width="%5$d" height="%5$d" fill="#f0f0f0"/>
            """,
            TOP + ranks * CELL + 12, schedule.description(), LEFT, TOP, ranks * CELL));
    svg.append(drawText(170, 18, schedule.description()));
    svg.append(drawText(170, 36, schedule.pairs() + " pairs in " + schedule.rounds() + " rounds"));
    svg.append(drawText(LEFT - 20, TOP - 8, "rank"));
    for (int rank = 0; rank < ranks; rank++) {
      svg.append(drawText(LEFT + rank * CELL + CELL / 2, TOP - 8, rank));
      svg.append(drawText(LEFT - 14, TOP + rank * CELL + 18, rank));
      for (long round = 0; round < schedule.rounds(); round++) {
        int partner = schedule.partner(round, rank);
        if (partner >= 0) {
          svg.append(drawCell(rank, partner, round, 360 * round / schedule.rounds()));
        }
      }
    }
    return svg.append("</svg>\n").toString();
  }

  private static String drawCell(int row, int column, long round, long hue) {
    int x = LEFT + column * CELL;
    int y = TOP + row * CELL;
    return format(
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%3$d\" fill=\"hsl(%d,65%%,78%%)\"/>",
            x + 1, y + 1, CELL - 2, hue)
        + drawText(x + CELL / 2, y + 18, round);
  }

  private static String drawText(int x, int y, Object content) {
    return format("<text x=\"%d\" y=\"%d\">%s</text>\n", x, y, content);
  }

  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
