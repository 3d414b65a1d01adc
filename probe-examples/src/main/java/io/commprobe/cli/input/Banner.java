package io.commprobe.cli.input;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.group.Collective;
import io.commprobe.group.TimeDefinition;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The line that identifies a benchmark. Collective and one-sided benchmarks print the same columns
 * as ping-pong, so only this line distinguishes them.
 *
 * @param line the line
 * @param name the name of the benchmark or, if it has neither a mode nor a suite, what it is
 * @param mode the traffic that it times, if it is between a pair of ranks
 * @param suite for OSU's and IMB's other benchmarks, which of the two
 */
record Banner(Line line, String name, Optional<Mode> mode, Optional<TimeDefinition> suite) {
  static final String PING_PONG = "IMB PingPong";
  static final String MULTI_PING_PONG = "IMB Multi-PingPong";
  static final String MULTI_LATENCY = "osu_multi_lat";

  /** A pattern over a line's lower-case words. With a suite, its group is the benchmark's name. */
  private record Rule(
      Pattern pattern, String name, Optional<Mode> mode, Optional<TimeDefinition> suite) {}

  private static final String OSU =
      "\\b(?:osu|omb)(?: j| py| python)?(?: mpi(?: (?:cuda|rocm|sycl|openacc))?| [nrx]ccl)";
  private static final String OSU_END = "(?: persistent)? test\\b";
  private static final String IMB = "\\bbenchmarking ";
  private static final String MPICH = "\\btest (?:p2p|pt2pt) ";
  private static final Pattern HINT = Pattern.compile("(?i)test|benchmark|busbw|xfer|ile\\b");

  /** The first match applies. */
  private static final List<Rule> RULES =
      List.of(
          accept(OSU + " latency" + OSU_END, "osu_latency", Mode.PING_PONG),
          accept(OSU + " multi latency" + OSU_END, MULTI_LATENCY, Mode.PING_PONG),
          accept("\\bosu latency test\\b", "OMB-J", Mode.PING_PONG),
          accept("(?:" + OSU + "|\\bosu) bandwidth" + OSU_END, "osu_bw", Mode.STREAM),
          accept(
              "(?:" + OSU + "|\\bosu) bi ?(?:directional )?bandwidth" + OSU_END,
              "osu_bibw",
              Mode.BIDIRECTIONAL),
          acceptSuite("\\b(?:osu|omb) (?:mpi )?((?:\\S+ ){1,8})test\\b", TimeDefinition.OSU),
          accept(IMB + "pingpong$", PING_PONG, Mode.PING_PONG),
          accept(IMB + "pingpongspecificsource$", "IMB PingPongSpecificSource", Mode.PING_PONG),
          accept(IMB + "pingponganysource$", "IMB PingPongAnySource", Mode.PING_PONG),
          accept(
              IMB + "multi pingpong(?:specificsource|anysource)?$",
              MULTI_PING_PONG,
              Mode.PING_PONG),
          acceptSuite(IMB + "(\\S+(?: \\S+){0,3})$", TimeDefinition.IMB),
          accept(MPICH + "latency$", "MPICH p2p_latency", Mode.PING_PONG),
          accept(MPICH + "bw$", "MPICH p2p_bw", Mode.STREAM),
          accept("\\brdma write(?: imm)? latency test$", "ib_write_lat", Mode.PING_PONG),
          accept("\\bsend latency test$", "ib_send_lat", Mode.PING_PONG),
          reject(MPICH + "\\w+$", "an MPICH benchmark other than p2p_latency and p2p_bw"),
          reject(
              "\\b(?:rdma|send|atomic)\\b.* bw test$",
              "a perftest bandwidth test, whose MB is 2^20 bytes"),
          reject(
              "\\b(?:rdma read|atomic .*) latency test$",
              "an RDMA read or atomic operation, which times a request and its response"),
          reject("\\balgbw\\b.*\\bbusbw\\b", "a collective, as its algbw and busbw columns show"),
          reject(
              "\\busec xfer\\b",
              "libfabric's fi_pingpong or fabtests, whose table is not supported"),
          reject(
              "\\biterations\\b.* ile average overall\\b",
              "ucx_perftest, whose table has no sizes"));

  Banner(Line line, String name, Optional<Mode> mode) {
    this(line, name, mode, Optional.empty());
  }

  private static Rule accept(String regex, String name, Mode mode) {
    return new Rule(Pattern.compile(regex), name, Optional.of(mode), Optional.empty());
  }

  private static Rule acceptSuite(String regex, TimeDefinition suite) {
    return new Rule(Pattern.compile(regex), suite.name(), Optional.empty(), Optional.of(suite));
  }

  private static Rule reject(String regex, String description) {
    return new Rule(Pattern.compile(regex), description, Optional.empty(), Optional.empty());
  }

  static Optional<Banner> parse(Line line) {
    if (!HINT.matcher(line.text()).find()) {
      return Optional.empty();
    }
    String words = line.text().toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d]+", " ").strip();
    for (Rule rule : RULES) {
      Matcher match = rule.pattern.matcher(words);
      if (match.find()) {
        String operation = rule.suite.isEmpty() ? "" : " " + normalizeOperation(match.group(1));
        return Optional.of(new Banner(line, rule.name + operation, rule.mode, rule.suite));
      }
    }
    return Optional.empty();
  }

  private static String normalizeOperation(String words) {
    return words
        .strip()
        .replaceAll(" personalized exchange| latency$", "")
        .replace("all to all", "alltoall")
        .replaceAll("\\bbcast\\b", "broadcast");
  }

  /** Returns whether this can announce a table with that header, and is not an ordinary title. */
  boolean announces(Optional<Header> header) {
    if (name.startsWith("IMB")) {
      return header.map(h -> h.findColumn("repetitions") >= 0).orElse(line.text().contains("#"));
    }
    return !isBandwidthTest() || header.map(h -> h.bandwidthIndex() >= 0).orElse(true);
  }

  /** Returns whether the table has a bandwidth instead of a time. */
  boolean isBandwidthTest() {
    return name.equals("osu_bw") || name.equals("osu_bibw");
  }

  /** Returns whether the table lacks a column of sizes. */
  boolean isBarrier() {
    return suite.isPresent() && name.endsWith("barrier");
  }

  /** Returns the blocking collective that this benchmark times, if the probe measures it too. */
  Optional<Collective> findCollective() {
    String operation = name.replaceFirst("^(OSU|IMB) (cuda |rocm |sycl |j |py )?", "");
    return Arrays.stream(Collective.values())
        .filter(collective -> collective.name().replace('_', ' ').equalsIgnoreCase(operation))
        .findFirst();
  }

  /** Returns the error that names this benchmark, unless it times a pair or a known collective. */
  Optional<ProbeException> findError() {
    if (mode.isPresent() || findCollective().isPresent()) {
      return Optional.empty();
    }
    String cause =
        suite.isEmpty()
            ? name + "; " + Table.SUPPORTED
            : TrafficKeywords.findInTitle(line.text()).orElse("a benchmark")
                + (" (" + name + ") that only compare reads, with another log of it");
    return Optional.of(line.createError("this is " + cause));
  }
}
