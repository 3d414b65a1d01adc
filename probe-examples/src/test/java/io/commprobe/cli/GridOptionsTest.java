package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class GridOptionsTest {
  private static GridOptions parseOptions(String... args) {
    return CommandLine.populateCommand(new GridOptions(), args);
  }

  @Test
  void findsNeighboursInRowMajorOrder() {
    assertThat(parseOptions("--grid=4x4").findNeighbours(0, 16)).containsExactly(3, 1, 12, 4);
    assertThat(parseOptions("--grid=4 X 4", "--no-periodic").findNeighbours(0, 16))
        .containsExactly(1, 4);
    assertThat(parseOptions("--grid=3x1x2").findNeighbours(3, 6)).containsExactly(2, 2, 1, 5);
    assertThat(parseOptions("--grid=1").findNeighbours(0, 1)).isEmpty();
    assertThat(parseOptions().findNeighbours(0, 5)).containsExactly(4, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "4x", "0x2", "-2", "2x2x2x2x2x2x2x2x2", "2,2", "99999999999"})
  void rejectsAMalformedGrid(String text) {
    assertThatThrownBy(parseOptions("--grid", text)::parseExtents)
        .hasMessageContaining("--grid must be");
  }

  @Test
  void rejectsAGridOfAnotherSizeThanTheJob() {
    assertThatThrownBy(() -> parseOptions("--grid=4x4").findNeighbours(0, 8))
        .hasMessageContaining("8, the number of ranks, but is 16");
  }
}
