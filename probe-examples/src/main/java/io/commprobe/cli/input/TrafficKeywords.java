package io.commprobe.cli.input;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognizes the words that show a table of times to be something other than a ping-pong. */
final class TrafficKeywords {
  /**
   * A kind of traffic and its keywords.
   *
   * @param technical words that have no other meaning
   * @param ordinary words that also occur in sentences, and so count only in a short title
   */
  private record Kind(String description, Pattern technical, Pattern ordinary) {
    Kind(String description, String technical, String ordinary) {
      this(description, compileWords(technical), compileWords(technical + "|" + ordinary));
    }
  }

  private static final int MAX_TITLE_WORDS = 10;
  private static final Pattern PING_PONG =
      compileWords("ping ?pong|osu latency|mpi latency|(write|send) lat");
  private static final Pattern TOOL_BANNER =
      compileWords("(test|benchmarks?) (v|version )\\d+|running benchmark|mpi \\w+ test$");

  private static final List<Kind> KINDS =
      List.of(
          new Kind(
              "a collective",
              "i?all ?(reduce|gatherv?|to ?all[vw]?)|i?bcast|i?(gather|scatter)v|reduce ?scatter|collectives?"
                  + "|fcollect|(mpi|osu) i?(reduce|gather|scatter|barrier|scan)",
              "i?(reduce|gather|scatter|barrier)(?! plot)|broadcast|reduction|(ex)?scan"),
          new Kind(
              "a one-sided operation",
              "one ?sided|rma|(open|nv|roc)?shmem (\\w+ )?(put|get|p|g)|(mpi|osu|upc|unidir|bidir) (put|get|acc)"
                  + "|mem(put|get)|(rdma|ib) read|compare and swap|fetch and (op|add)",
              "put|get|accumulate|atomics?|read (latency|time)"),
          new Kind(
              "the rate of several pairs, summed",
              "mbw mr|multiple bandwidth|uniband|biband",
              "message rate"),
          new Kind(
              "an exchange in both directions at once",
              "ping ?ping|sendrecv|bibw",
              "exchange|halo|ring|stencil|bi ?directional"),
          new Kind("a stream of messages", "(osu|p2p|pt2pt|mpi) bw", "stream(ing)?|window size"),
          new Kind(
              "a local copy or file operation",
              "memcpy|mpi io",
              "disk|copy|(read|write) (indv|shared|priv|expl)"));

  private TrafficKeywords() {}

  private static Pattern compileWords(String alternatives) {
    return Pattern.compile("\\b(?:" + alternatives + ")\\b");
  }

  /** Returns the kind of traffic that a column name or a cell names, if it is not ping-pong. */
  static Optional<String> findInCell(String text) {
    return findKind(Column.of(text).words(), false);
  }

  /** Returns the kind of traffic that a line above a table names, if it is not ping-pong. */
  static Optional<String> findInTitle(String text) {
    // IMB prints this above any benchmark that leaves ranks idle.
    String words = Column.of(text).words().replace("waiting in mpi barrier", "");
    boolean pingPong = namesPingPong(text);
    long wordCount = Pattern.compile("\\p{L}{2,}").matcher(words).results().count();
    return findKind(words, !pingPong && wordCount <= MAX_TITLE_WORDS);
  }

  static boolean namesPingPong(String text) {
    return PING_PONG.matcher(Column.of(text).words()).find();
  }

  /** Returns whether {@code text} has the form in which a benchmark program prints its name. */
  static boolean isToolBanner(String text) {
    String words = Column.of(text).words();
    return TOOL_BANNER.matcher(words).find()
        || (text.strip().startsWith("#") && words.matches("(\\S+ ){2,6}(test|benchmark)"));
  }

  private static Optional<String> findKind(String words, boolean shortTitle) {
    return KINDS.stream()
        .filter(kind -> (shortTitle ? kind.ordinary : kind.technical).matcher(words).find())
        .map(Kind::description)
        .findFirst();
  }
}
