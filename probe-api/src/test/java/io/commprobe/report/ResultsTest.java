package io.commprobe.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.Timing;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.links.Link;
import io.commprobe.links.LinkReport;
import io.commprobe.links.Verdict;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

class ResultsTest {
  static final List<Result> KINDS =
      List.of(
          ResultFixtures.createMeasurement(),
          ResultFixtures.createSweep(),
          ResultFixtures.createLinkReport(),
          ResultFixtures.removeMatrix(ResultFixtures.createLinkReport(), List.of()));

  static String toJson(Result result) throws IOException {
    StringWriter out = new StringWriter();
    Results.write(result, out);
    return out.toString();
  }

  static Result readJson(String json) throws IOException {
    return Results.read(new StringReader(json));
  }

  static Path getFixturePath(String name) throws Exception {
    return Path.of(ResultsTest.class.getResource(name).toURI());
  }

  @Test
  void version1FilesLoadAsTheResultsThatWereSaved() throws Exception {
    assertThat(Results.load(getFixturePath("v1/measurement.json")))
        .isEqualTo(ResultFixtures.createMeasurement());
    assertThat(Results.load(getFixturePath("v1/sweep.json"), SweepResult.class))
        .isEqualTo(ResultFixtures.createSweep());
    assertThat(Results.load(getFixturePath("v1/links.json")))
        .isEqualTo(ResultFixtures.createLinkReport());
  }

  static List<Path> listSavedFiles() throws Exception {
    try (Stream<Path> files = Files.walk(getFixturePath("v1").getParent())) {
      return files.filter(file -> file.toString().endsWith(".json")).sorted().toList();
    }
  }

  /** Each directory holds files that the release with that format version saved. */
  @ParameterizedTest
  @MethodSource("listSavedFiles")
  void releasedFileKeepsEveryValueWhenSavedAgain(Path file) throws Exception {
    JsonObject original = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
    Result loaded = Results.load(file);
    JsonObject saved = JsonParser.parseString(toJson(loaded)).getAsJsonObject();
    assertThat(saved.get("version").getAsInt()).isEqualTo(3);
    assertContainsTree(saved.get("result"), original.get("result"), "result");
    assertThat(readJson(saved.toString())).isEqualTo(loaded);
    assertThat(readJson(reorderFields(original).toString())).isEqualTo(loaded);
    assertThat(TextReport.of(loaded)).doesNotContain("null", "Infinity");
    assertThat(HtmlReport.of(loaded)).endsWith("</html>\n");
  }

  private static void assertContainsTree(JsonElement actual, JsonElement expected, String path) {
    assertThat(actual).as(path).isNotNull();
    if (expected instanceof JsonObject object) {
      for (String name : object.keySet()) {
        assertContainsTree(actual.getAsJsonObject().get(name), object.get(name), path + "." + name);
      }
    } else if (expected instanceof JsonArray array) {
      assertThat(actual.getAsJsonArray()).as(path).hasSameSizeAs(array);
      for (int i = 0; i < array.size(); i++) {
        assertContainsTree(actual.getAsJsonArray().get(i), array.get(i), path + "[" + i + "]");
      }
    } else {
      assertThat(actual).as(path).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @FieldSource("KINDS")
  void aSavedFileLoadsEqual(Result result, @TempDir Path directory) {
    Results.save(result, directory.resolve("r.json"));
    assertThat(Results.load(directory.resolve("r.json"))).isEqualTo(result);
  }

  @Test
  void groupResultsLoadEqual() throws IOException {
    for (Result result :
        List.of(
            ResultFixtures.createGroupResult(),
            GroupResult.ofExchange(4, List.of(GroupMeasurement.of(8, 2))),
            ResultFixtures.createOperationsResult())) {
      assertThat(readJson(toJson(result))).isEqualTo(result);
    }
  }

  @Property(tries = 40, seed = "1")
  void anySweepRoundTrips(@ForAll @Size(min = 1, max = 8) List<String> hosts, @ForAll Random random)
      throws IOException {
    List<Measurement> all =
        hosts.stream().map(host -> createRandomMeasurement(host, random)).toList();
    SweepResult sweep = SweepResult.of(all, all.subList(1, all.size()), List.of(random.nextInt()));
    assertThat(readJson(toJson(sweep))).isEqualTo(sweep);
    assertThat(readJson(toJson(all.get(0)))).isEqualTo(all.get(0));
  }

  private static Measurement createRandomMeasurement(String host, Random random) {
    double[] f = random.doubles(5, -200, 200).map(Math::exp).sorted().toArray();
    Timing timing =
        new Timing(
            f[2],
            f[1],
            f[4],
            f[0],
            f[3],
            random.nextInt(1, 999),
            random.nextLong(1, Long.MAX_VALUE));
    long[] starts = random.longs(random.nextInt(4), 0, 1L << 62).toArray();
    long[] ends = random.longs(starts.length, 1L << 62, Long.MAX_VALUE).toArray();
    return new Measurement(
        random.nextInt(1 << 30),
        timing,
        Optional.of(timing).filter(t -> random.nextBoolean()),
        RoundTrips.of(starts, ends),
        Set.of(),
        ResultFixtures.createConditions(Mode.values()[random.nextInt(3)], List.of(host)),
        0);
  }

  @Property(tries = 50, seed = "2")
  void anyMatrixRoundTrips(
      @ForAll @Size(min = 2, max = 20) List<String> hosts, @ForAll Random random)
      throws IOException {
    LinkReport report =
        ResultFixtures.createAllPairsReport(
            hosts,
            (a, b) ->
                random.nextInt(9) == 0
                    ? Link.failed(a, b)
                    : new Link(
                        a,
                        b,
                        nextPositiveFloat(random),
                        nextPositiveFloat(random),
                        nextPositiveFloat(random),
                        nextPositiveFloat(random),
                        nextPositiveFloat(random),
                        Verdict.values()[random.nextInt(3)],
                        Set.of()));
    assertThat(readJson(toJson(report))).isEqualTo(report);
  }

  private static float nextPositiveFloat(Random random) {
    return Float.intBitsToFloat(random.nextInt(1, 0x7f800000));
  }

  @ParameterizedTest
  @FieldSource("KINDS")
  void fieldOrderAndUnknownFieldsDoNotMatter(Result result) throws IOException {
    String rewritten = "\uFEFF" + reorderFields(JsonParser.parseString(toJson(result)));
    assertThat(readJson(rewritten)).isEqualTo(result);
  }

  private static JsonElement reorderFields(JsonElement element) {
    if (element.isJsonArray()) {
      element.getAsJsonArray().asList().replaceAll(ResultsTest::reorderFields);
    }
    if (!(element instanceof JsonObject object)) {
      return element;
    }
    JsonObject sorted = new JsonObject();
    sorted.add("later", JsonParser.parseString("{\"x\": [1, true, null], \"y\": null}"));
    Set<String> mapFields = Set.of("switchPaths", "slurmNames");
    object.keySet().stream()
        .sorted()
        .forEach(
            name ->
                sorted.add(
                    name,
                    mapFields.contains(name) ? object.get(name) : reorderFields(object.get(name))));
    return sorted;
  }

  @ParameterizedTest
  @FieldSource("KINDS")
  void everyTruncationIsReportedAsTruncated(Result result) throws IOException {
    String document = toJson(result).strip();
    for (int length = 0; length < document.length(); length++) {
      String prefix = document.substring(0, length);
      assertThatThrownBy(() -> readJson(prefix)).as(prefix).hasMessageContaining("truncated");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"format": "commprobe", "version": 4.0, "result": {"matrix": [7]}} | use a newer commprobe
          {"format": "other", "version": 9}                                | not a result saved by commprobe
          {"name": "x", "version": "1.0"}                                  | not a result saved by commprobe
          [1, 2]                                                           | not a result saved by commprobe
          bytes,one_way_us                                                 | not a result saved by commprobe
          {"format": "commprobe", "version": 1, "kind": "sweep", "result": {}} | $.result must be an object with
          {"format": "commprobe", "version": 1, "version": 1}              | only once
          {"format": "commprobe", "version": 1} and more                   | corrupted
          """)
  void otherDocumentsAreRejectedByCause(String json, String cause) {
    assertThatThrownBy(() -> readJson(json))
        .isInstanceOf(ProbeException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void mutatedFilesLoadAndRenderOrAreRejected() throws IOException {
    Random random = new Random(3);
    String alphabet = "{}[]\",:-.eE0019\\unf ";
    int rejectedCount = 0;
    for (Result result : KINDS) {
      String document = toJson(result).replaceAll("\n *", "");
      for (int i = 0; i < 400; i++) {
        int index = random.nextInt(document.length());
        String replacement =
            random.nextBoolean() ? "" : "" + alphabet.charAt(random.nextInt(alphabet.length()));
        try {
          Result loaded =
              readJson(
                  new StringBuilder(document)
                      .replace(index, index + random.nextInt(3), replacement)
                      .toString());
          assertThat(i % 5 != 0 || HtmlReport.of(loaded).endsWith("</html>\n")).isTrue();
        } catch (ProbeException e) {
          assertThat(e.kind()).isEqualTo(ProbeException.Kind.BAD_INPUT);
          rejectedCount++;
        }
      }
    }
    assertThat(rejectedCount).isBetween(400, 1560);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "samples": 20        | "samples": 20.5    | $.result.timing.samples must be a whole number
          "samples": 20        | "samples": "20"    | $.result.timing.samples must be a whole number
          "samples": 20        | "samples": 0       | $.result.timing is invalid: samples must be
          "samples": 20        | "samples": null    | $.result.timing must be an object with the field "samples"
          "hosts": ["a", "b"]  | "hosts": ["a", 2]  | $.result.conditions.hosts[1] must be a string
          "hosts": ["a", "b"]  | "hosts": [null]    | $.result.conditions.hosts[0] must be a string
          "hosts": ["a", "b"]  | "hosts": "a"       | $.result.conditions.hosts must be a list
          "mode": "ping-pong"  | "mode": "pingpong" | conditions.mode must be one of [ping-pong, stream,
          "timeout": "PT1M30S" | "timeout": "90"    | $.result.conditions.options.timeout must be a duration
          "timeout": "PT1M30S" | "timeout": "PT0S"  | $.result.conditions.options is invalid: timeout must be
          [0, 600,             | [0, 0.5,           | $.result.roundTrips must be two lists of whole numbers
          "measurement"        | "latency"          | $.kind must be one of [measurement, sweep, links
          """)
  void invalidValueIsRejectedWithItsPath(String original, String replacement, String message)
      throws IOException {
    String json = toJson(ResultFixtures.createMeasurement()).replace(original, replacement);
    assertThatThrownBy(() -> readJson(json)).hasMessageContaining(message);
  }

  @Test
  void missingFieldOfANestedRecordIsRejected() throws IOException {
    String json = toJson(ResultFixtures.createSweep()).replace("\"medianMicros\": 25.0,", "");
    assertThatThrownBy(() -> readJson(json))
        .hasMessageEndingWith(
            "$.result.measurements[2].reverse must be an object with the field \"medianMicros\"");
  }

  @Test
  void loadingNamesTheFileAndTheCause(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("r.json");
    assertThatThrownBy(() -> Results.load(file))
        .hasMessage("cannot read " + file + ": no such file or directory");
    Files.write(file, new byte[] {-1, -2, '{', 0});
    assertThatThrownBy(() -> Results.load(file)).hasMessageContaining("not UTF-8");
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength((4L << 30) + 1);
    }
    assertThatThrownBy(() -> Results.load(file)).hasMessageContaining("at most 4 GiB");
    assertThatThrownBy(() -> Results.load(getFixturePath("v1/links.json"), SweepResult.class))
        .hasMessageContaining("must be a SweepResult, but is a LinkReport");
  }
}
