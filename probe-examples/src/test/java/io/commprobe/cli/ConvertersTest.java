package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConvertersTest {
  @ParameterizedTest
  @CsvSource({
    "100Gbit/s, 12.5e9",
    "100 gbit/s, 12.5e9",
    "100Gb/s, 12.5e9",
    "100Gbps, 12.5e9",
    "100gbps, 12.5e9",
    "400mbit, 50e6",
    "11GB/s, 11e9",
    "1.5GBps, 1.5e9",
    "2MiB/s, 2097152",
    "1e3 MBytes/sec, 1e9",
    "500B/s, 500"
  })
  void parsesRatesAsBytesPerSecond(String text, double expected) {
    assertThat(new Converters.Rate().convert(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"2us, 2", "2 \u00b5s, 2", "1.5usec, 1.5", "800ns, 0.8", ".25MS, 250", "1s, 1e6"})
  void parsesTimesAsMicros(String text, double expected) {
    assertThat(new Converters.Time().convert(text)).isCloseTo(expected, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({"15, 0.15", "15%, 0.15", "1, 0.01", "2.5, 0.025", "0.15%, 0.0015"})
  void parsesPercentagesAsFractions(String text, double expected) {
    assertThat(new Converters.Tolerance().convert(text)).isCloseTo(expected, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({
    "--min-bandwidth, 100, a rate",
    "--min-bandwidth, 100G, a rate",
    "--min-bandwidth, 100gb/s, a rate",
    "--min-bandwidth, 0GB/s, above 0",
    "--min-bandwidth, 1e999GB/s, a rate",
    "--max-latency, 2, a time",
    "--max-latency, -2us, above 0",
    "--tolerance, 0.15, like 15%",
    "--tolerance, 1.15, a ratio",
    "--tolerance, 0%, above 0",
    "--tolerance, ten, a percentage"
  })
  void rejectsAValueWithoutAClearUnit(String option, String text, String cause) {
    CommandResult result = CommandResult.of("links", option + "=" + text);
    assertThat(result.status()).isEqualTo(Main.BAD_INPUT);
    assertThat(result.err()).contains(option, text, cause);
  }
}
