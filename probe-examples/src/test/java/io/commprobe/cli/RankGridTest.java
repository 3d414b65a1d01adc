package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RankGridTest {
  @Test
  void findsNeighboursInRowMajorOrder() {
    assertThat(RankGrid.parseGrid("4x4").findNeighbours(0, true)).containsExactly(3, 1, 12, 4);
    assertThat(RankGrid.parseGrid("4 X 4").findNeighbours(0, false)).containsExactly(1, 4);
    assertThat(RankGrid.parseGrid("3x1x2").findNeighbours(3, true)).containsExactly(2, 2, 1, 5);
    assertThat(RankGrid.parseGrid("1").findNeighbours(0, true)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "4x", "0x2", "-2", "2x2x2x2x2x2x2x2x2", "2,2", "99999999999"})
  void rejectsAMalformedGrid(String text) {
    assertThatThrownBy(() -> RankGrid.parseGrid(text)).hasMessageContaining("--grid must be");
  }

  @Test
  void rejectsAGridOfAnotherSizeThanTheJob() {
    assertThatThrownBy(() -> RankGrid.parseGrid("4x4").requireRankCount(8))
        .hasMessageContaining("8, the number of ranks, but is 16");
  }
}
