package io.commprobe.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class QuickSelectTest {
  @Test
  void medianEqualsThatOfOrderStatisticsWithAndWithoutTies() {
    Random random = new Random(1);
    for (int trial = 0; trial < 2000; trial++) {
      int count = random.nextInt(1, 60);
      double[] values =
          random.ints(count + 3, 0, trial % 2 == 0 ? 4 : 1000).asDoubleStream().toArray();
      double expected = OrderStatistics.computeMedian(Arrays.copyOf(values, count));
      assertThat(QuickSelect.computeMedian(values, 2, count + 2))
          .isEqualTo(OrderStatistics.computeMedian(Arrays.copyOfRange(values, 2, count + 2)));
      assertThat(QuickSelect.selectMedian(values, count)).isEqualTo(expected);
    }
  }
}
