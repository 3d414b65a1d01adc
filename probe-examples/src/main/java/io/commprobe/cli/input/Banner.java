package io.commprobe.cli.input;

import io.commprobe.Mode;
import io.commprobe.ProbeException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The line that identifies a benchmark. Collective and one-sided benchmarks print the same columns
 * as ping-pong, so only this line distinguishes them.
 *
 * @param line the line
 * @param name the name of the benchmark or, if it is not supported, what it is
 * @param mode the traffic that it times; empty if it is not supported
 */
record Banner(Line line, String name, Optional<Mode> mode) {
  static final String MULTI_PING_PONG = "IMB Multi-PingPong";
  static final String MULTI_LATENCY = "osu_multi_lat";

  /** A pattern over a line's lower-case words. */
  private record Rule(Pattern pattern, String name, Optional<Mode> mode) {}

  private static final String OSU =
      "\\b(?:osu|omb)(?: j| py| python)?(?: mpi(?: (?:cuda|rocm|sycl|openacc))?| [nrx]ccl)";
  private static final String OSU_END = "(?: persistent)? test\\b";
  private static final String IMB = "\\bbenchmarking ";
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
          reject(
              "\\b(?:osu|omb) (?:\\S+ ){1,8}test\\b",
              "an OSU benchmark other than osu_latency, osu_bw and osu_bibw"),
          accept(IMB + "pingpong$", "IMB PingPong", Mode.PING_PONG),
          accept(IMB + "pingpongspecificsource$", "IMB PingPongSpecificSource", Mode.PING_PONG),
          accept(IMB + "pingponganysource$", "IMB PingPongAnySource", Mode.PING_PONG),
          accept(
              IMB + "multi pingpong(?:specificsource|anysource)?$",
              MULTI_PING_PONG,
              Mode.PING_PONG),
          reject(IMB + "\\S+(?: \\S+){0,3}$", "an IMB benchmark other than PingPong"),
          accept("\\brdma write(?: imm)? latency test$", "ib_write_lat", Mode.PING_PONG),
          accept("\\bsend latency test$", "ib_send_lat", Mode.PING_PONG),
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

  private static Rule accept(String regex, String name, Mode mode) {
    return new Rule(Pattern.compile(regex), name, Optional.of(mode));
  }

  private static Rule reject(String regex, String description) {
    return new Rule(Pattern.compile(regex), description, Optional.empty());
  }

  static Optional<Banner> parse(Line line) {
    if (!HINT.matcher(line.text()).find()) {
      return Optional.empty();
    }
    String words = line.text().toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d]+", " ").strip();
    return RULES.stream()
        .filter(rule -> rule.pattern.matcher(words).find())
        .findFirst()
        .map(rule -> new Banner(line, rule.name, rule.mode));
  }

  /** Returns whether this can announce a table with that header, and is not an ordinary title. */
  boolean announces(Optional<Header> header) {
    if (line.text().toLowerCase(Locale.ROOT).contains("benchmarking") && name.contains("IMB")) {
      return header.map(h -> h.findColumn("repetitions") >= 0).orElse(line.text().contains("#"));
    }
    return !isBandwidthTest() || header.map(h -> h.bandwidthIndex() >= 0).orElse(true);
  }

  /** Returns whether the table has a bandwidth instead of a time. */
  boolean isBandwidthTest() {
    return name.equals("osu_bw") || name.equals("osu_bibw");
  }

  /** Returns the error that names this benchmark, if it is not supported. */
  Optional<ProbeException> findError() {
    if (mode.isPresent()) {
      return Optional.empty();
    }
    boolean generic = name.contains(" other than ");
    String kind = generic ? TrafficKeywords.findInTitle(line.text()).orElse(name) : name;
    return Optional.of(line.createError("this is " + kind + "; " + Table.SUPPORTED));
  }
}
