package io.commprobe.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.commprobe.manual.SnippetCompiler.Snippet;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the README and the manual against the code. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("root.dir"));
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\(([^):#]*)(?:#([^)]+))?\\)");

  @TempDir Path directory;

  private static List<Path> listPages() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CHANGELOG.md")),
              files.filter(file -> file.toString().endsWith(".md")))
          .toList();
    }
  }

  @Test
  void everyJavaSnippetCompiles() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    for (Path page : listPages()) {
      snippets.addAll(SnippetCompiler.readSnippets(page));
    }
    assertThat(snippets).hasSizeGreaterThan(10);
    assertThat(SnippetCompiler.findErrors(snippets, directory)).isEmpty();
  }

  @Test
  void snippetsOfTheLastReleaseStillCompile() throws IOException, URISyntaxException {
    Path fixture = Path.of(getClass().getResource("snippets-0.2.0.md").toURI());
    List<Snippet> snippets = SnippetCompiler.readSnippets(fixture);
    assertThat(snippets).hasSize(18);
    assertThat(SnippetCompiler.findErrors(snippets, directory)).isEmpty();
  }

  @Test
  void callOfAMissingMethodIsReportedWithItsLine() throws IOException {
    Path page =
        Files.writeString(
            directory.resolve("page.md"),
            "Text\n\n```java\nprobe.rank();\nprobe.getRank();\n```\n");
    assertThat(SnippetCompiler.findErrors(SnippetCompiler.readSnippets(page), directory))
        .singleElement()
        .asString()
        .startsWith("page.md:5: ")
        .contains("getRank");
  }

  @Test
  void everyRelativeLinkHasATarget() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : listPages()) {
      for (MatchResult link : RELATIVE_LINK.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        String anchor = link.group(2);
        if (!Files.exists(target) || (anchor != null && !listAnchors(target).contains(anchor))) {
          broken.add(page.getFileName() + ": " + link.group());
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void readmeLinksToEveryPage() throws IOException {
    assertThat(Files.readString(ROOT.resolve("README.md")))
        .contains(
            listPages().stream()
                .filter(page -> !page.endsWith("README.md"))
                .map(page -> "(" + ROOT.relativize(page) + ")")
                .toList());
  }

  /** Returns the anchors that GitHub gives the headings of a page. */
  private static List<String> listAnchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip())
        .map(heading -> heading.replace(' ', '-'))
        .toList();
  }
}
