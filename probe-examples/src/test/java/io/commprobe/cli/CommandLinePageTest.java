package io.commprobe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Checks docs/command-line.md against the parser. */
class CommandLinePageTest {
  private static final Path PAGE = Path.of(System.getProperty("root.dir"), "docs/command-line.md");

  private final CommandLine parser = Main.createParser(Main.COMMANDS);

  private static Set<String> findInPage(String regex) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(PAGE))
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  /** Returns the name that changes the default. Negatable options are on by default. */
  private static String getDocumentedName(OptionSpec option) {
    return option.longestName().replace("--", option.negatable() ? "--no-" : "--");
  }

  @Test
  void pageHasARowForEveryCommand() throws IOException {
    assertThat(findInPage("(?m)(?<=^\\| `)[a-z]+")).isEqualTo(parser.getSubcommands().keySet());
  }

  @Test
  void pageNamesExactlyTheOptionsOfTheCommands() throws IOException {
    Set<String> options =
        Stream.concat(Stream.of(parser), parser.getSubcommands().values().stream())
            .flatMap(command -> command.getCommandSpec().options().stream())
            .map(CommandLinePageTest::getDocumentedName)
            .collect(Collectors.toSet());
    assertThat(findInPage("--[a-z][a-z-]*")).containsExactlyInAnyOrderElementsOf(options);
  }
}
