package io.commprobe.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class FormatsTest {
  @Property(seed = "1", tries = 500)
  void aFixedNumberHasExactlyItsDecimals(
      @ForAll int unscaled, @ForAll @IntRange(max = 14) int decimals) {
    BigDecimal expected = BigDecimal.valueOf(unscaled, decimals);

    assertThat(Formats.formatFixed(expected.doubleValue(), decimals))
        .isEqualTo(expected.toPlainString());
  }

  @Test
  void aNumberIsRoundedAndNeverHasAnExponent() {
    assertThat(Formats.formatFixed(-0.004, 2)).isEqualTo("0.00");
    assertThat(Formats.formatFixed(9.996, 2)).isEqualTo("10.00");
    assertThat(Formats.formatNumber(1.23456e-5)).isEqualTo("0.00001235");
    assertThat(Formats.formatNumber(2e20)).isEqualTo("200000000000000000000");
  }

  @Test
  void onlyControlCharactersAreEscaped() {
    assertThat(Formats.escapeControlCharacters("node ~1")).isEqualTo("node ~1");
    assertThat(Formats.escapeControlCharacters("né" + (char) 0x7f)).isEqualTo("né\\" + "u007f");
  }
}
