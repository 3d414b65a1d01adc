package io.commprobe.cli.input;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a table measures. Tables with equal names are runs of one benchmark.
 *
 * @param source the program, or "table"
 * @param options the settings and the key that distinguish it from other tables of that program
 * @param processCount the number of processes, if the log gives it and it matters; otherwise 0
 */
record BenchmarkName(String source, List<String> options, int processCount) {
  private static final Pattern GROUP_COUNT = Pattern.compile("(\\d{1,9}) groups of\\b");
  private static final Pattern PROCESS_COUNT = Pattern.compile("\\bprocesses (\\d{1,9})$");
  private static final Pattern OPTION =
      Pattern.compile(
          "((?:send|receive) buffer on (?:device|managed)|persistent(?= test)|pairs \\d+|window size \\d+|mode (?:non )?aggregate)");

  static BenchmarkName of(Table table) {
    String source = table.banner().map(Banner::name).orElse("table");
    List<String> captions =
        table.captions().stream().map(line -> Column.of(line.text()).words()).toList();
    List<String> options = new ArrayList<>(findAll(OPTION, captions).distinct().toList());
    int processCount = findAll(PROCESS_COUNT, captions).findFirst().map(Integer::valueOf).orElse(0);
    Optional<String> pairCount = findAll(GROUP_COUNT, captions).findFirst();
    if (table.sumsPairs() && processCount > 2) {
      pairCount = Optional.of(Integer.toString(processCount / 2));
    }
    if (table.findSuite().isPresent()) {
      pairCount.ifPresent(count -> options.add(count + " groups"));
      if (processCount > 0) {
        options.add(processCount + " processes");
      }
    } else if (pairCount.isPresent() || source.equals(Banner.MULTI_PING_PONG)) {
      options.add(pairCount.orElse("several") + " pairs ran concurrently");
    } else if (source.equals(Banner.MULTI_LATENCY)) {
      options.add("the mean over all pairs, which ran concurrently");
    }
    if (!table.key().isEmpty()) {
      options.add(table.key());
    }
    return new BenchmarkName(source, options, table.findSuite().isPresent() ? processCount : 0);
  }

  private static Stream<String> findAll(Pattern pattern, List<String> captions) {
    return captions.stream()
        .flatMap(words -> pattern.matcher(words).results())
        .map((MatchResult match) -> match.group(1));
  }

  /** Returns whether this name has every word of {@code selector}. */
  boolean matches(String selector) {
    return selector.isBlank()
        || List.of(Column.of(toString()).words().split(" "))
            .containsAll(List.of(Column.of(selector).words().split(" ")));
  }

  @Override
  public String toString() {
    return options.isEmpty() ? source : source + "; " + String.join("; ", options);
  }
}
