package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class EarlyMpiStartTest {
  @Test
  void everyMeasuringCommandStartsMpiEarly() {
    Map<String, CommandLine> commands = Main.createParser(Main.COMMANDS).getSubcommands();

    // The doctor command reports on the libraries before it starts one.
    commands.forEach(
        (name, command) ->
            assertThat(EarlyMpiStart.usesDefaultMpi(name))
                .as(name)
                .isEqualTo(
                    command.getCommandSpec().findOption("--libmpi") != null
                        && !name.equals("doctor")));
    assertThat(commands).containsKeys("sweep", "fit");
  }

  @ParameterizedTest
  @CsvSource({
    "sweep --sizes 8 --output a.json, true",
    "sweep --libmpi libmpi.so, false",
    "sweep --libmpi=libmpi.so, false",
    "links --budget 1 --bindings, false",
    "latency --help, false",
    "latency -h, false",
    "--version sweep, false"
  })
  void anOptionThatSelectsALibraryOrNeedsNonePreventsIt(String line, boolean expected) {
    assertThat(EarlyMpiStart.usesDefaultMpi(line.split(" "))).isEqualTo(expected);
  }
}
