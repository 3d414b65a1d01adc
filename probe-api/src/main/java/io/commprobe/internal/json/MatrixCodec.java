package io.commprobe.internal.json;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.EnumMasks;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.Verdict;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams a link matrix to and from JSON, one row at a time. Row {@code a} has a verdict character
 * for each higher rank, and for each tested link digits of flags and five little-endian floats in
 * Base64. A long run of untested links is written as its length and one character.
 */
final class MatrixCodec {
  private static final int BYTES_PER_LINK = 5 * Float.BYTES;
  private static final String UNTESTED = "-";
  private static final int MAX_LITERAL_RUN = 16;
  private static final String VERDICT_CODES = "ocsf";
  private static final List<Verdict> VERDICTS =
      List.of(Verdict.OK, Verdict.CONTENDED, Verdict.SLOW, Verdict.FAILED);

  private static final String FLAG_DIGITS = "0123456789abcdefghijklmnopqrstuv";
  private static final String CPU_FLAG_DIGITS = "0123";
  private static final List<Set<Link.Flag>> FLAG_SETS = EnumMasks.createAllSets(Link.Flag.class);

  @SuppressWarnings("ArrayRecordComponent") // only ever written
  record EncodedRow(
      CharSequence verdicts, CharSequence flags, @Nullable CharSequence cpuFlags, byte[] figures) {}

  private MatrixCodec() {}

  /** Returns the row of the links from {@code rankA} to higher ranks. */
  static EncodedRow encodeRow(LinkMatrix matrix, int rankA) {
    List<Link> links = matrix.listLinksToHigherRanks(rankA);
    StringBuilder verdicts = new StringBuilder();
    StringBuilder flags = new StringBuilder();
    StringBuilder cpuFlags = new StringBuilder();
    ByteBuffer values =
        ByteBuffer.allocate(links.size() * BYTES_PER_LINK).order(ByteOrder.LITTLE_ENDIAN);
    int nextRank = rankA + 1;
    for (Link link : links) {
      verdicts.append(formatUntestedRun(link.rankB() - nextRank));
      nextRank = link.rankB() + 1;
      verdicts.append(VERDICT_CODES.charAt(VERDICTS.indexOf(link.verdict())));
      int mask = EnumMasks.encode(link.flags());
      flags.append(FLAG_DIGITS.charAt(mask % FLAG_DIGITS.length()));
      cpuFlags.append(CPU_FLAG_DIGITS.charAt(mask / FLAG_DIGITS.length()));
      values.putFloat(link.latencyMicros()).putFloat(link.transferMicros());
      values.putFloat(link.reverseMicros());
      values.putFloat(link.latencyError()).putFloat(link.transferError());
    }
    verdicts.append(formatUntestedRun(matrix.ranks() - nextRank));
    boolean hasCpuFlags = cpuFlags.chars().anyMatch(digit -> digit != '0');
    return new EncodedRow(verdicts, flags, hasCpuFlags ? cpuFlags : null, values.array());
  }

  private static String formatUntestedRun(int length) {
    return length > MAX_LITERAL_RUN ? length + UNTESTED : UNTESTED.repeat(length);
  }

  static LinkMatrix read(JsonReader in) throws IOException {
    String path = in.getPath();
    if (in.peek() != JsonToken.BEGIN_ARRAY) {
      throw TreeParser.createError(path, "a list of rows");
    }
    in.beginArray();
    Row firstRow = Row.read(in);
    int rankCount = firstRow.length + 1;
    LinkMatrix.Builder matrix = LinkMatrix.builder(rankCount);
    firstRow.addLinks(0, rankCount, matrix);
    int rowCount = 1;
    while (in.hasNext()) {
      Row.read(in).addLinks(rowCount++, rankCount, matrix);
    }
    in.endArray();
    if (rowCount != rankCount - 1) {
      throw TreeParser.createError(path, "a list of " + (rankCount - 1) + " rows");
    }
    return matrix.build();
  }

  private static final class Row {
    private final String path;
    private final JsonObject fields;

    // For each tested link: its index among the higher ranks, and its verdict code.
    private final IntStream.Builder columns = IntStream.builder();
    private final StringBuilder codes = new StringBuilder();

    // The number of higher ranks that the row covers.
    private int length;

    private Row(String path, JsonObject fields) {
      this.path = path;
      this.fields = fields;
    }

    static Row read(JsonReader in) throws IOException {
      if (in.peek() != JsonToken.BEGIN_OBJECT) {
        throw TreeParser.createError(in.getPath(), "an object");
      }
      Row row = new Row(in.getPath(), new TreeParser().parseValue(in).getAsJsonObject());
      row.parseVerdicts();
      return row;
    }

    private void parseVerdicts() {
      int runLength = 0;
      for (char c : getString("verdicts").toCharArray()) {
        if (c >= '0' && c <= '9') {
          runLength = 10 * runLength + c - '0';
        } else if (c == UNTESTED.charAt(0)) {
          length += Math.max(1, runLength);
          runLength = 0;
        } else if (runLength == 0 && VERDICT_CODES.indexOf(c) >= 0) {
          columns.add(length++);
          codes.append(c);
        } else {
          throw expect(
              "verdicts", "made of the characters " + VERDICT_CODES + " and runs like 20-");
        }
        if (length + runLength >= LinkMatrix.MAX_RANKS) {
          throw expect("verdicts", "for at most " + LinkMatrix.MAX_RANKS + " ranks");
        }
      }
    }

    void addLinks(int rankA, int rankCount, LinkMatrix.Builder matrix) {
      if (length != rankCount - rankA - 1) {
        throw expect("verdicts", "one verdict for each higher rank");
      }
      int[] testedColumns = columns.build().toArray();
      ByteBuffer values = decodeValues();
      int[] flags = decodeDigits("flags", FLAG_DIGITS);
      int[] cpuFlags = decodeDigits("cpuFlags", CPU_FLAG_DIGITS);
      boolean hasFlags = fields.has("flags");
      for (int i = 0; i < testedColumns.length; i++) {
        float latency = values.getFloat();
        float transfer = values.getFloat();
        float reverse = values.getFloat();
        // Version 1 has no flags; a link is then directional if its two transfer times differ.
        int mask = hasFlags || transfer == reverse ? flags[i] : 1;
        matrix.add(
            new Link(
                rankA,
                rankA + 1 + testedColumns[i],
                latency,
                transfer,
                reverse,
                values.getFloat(),
                values.getFloat(),
                VERDICTS.get(VERDICT_CODES.indexOf(codes.charAt(i))),
                FLAG_SETS.get(mask + cpuFlags[i] * FLAG_DIGITS.length())));
      }
    }

    /** Returns the digit of each tested link, which is 0 if the field is absent. */
    private int[] decodeDigits(String name, String digits) {
      if (!fields.has(name)) {
        return new int[codes.length()];
      }
      int[] values = getString(name).chars().map(digits::indexOf).toArray();
      if (values.length != codes.length() || IntStream.of(values).anyMatch(value -> value < 0)) {
        throw expect(name, "one of the characters " + digits + " for each tested link");
      }
      return values;
    }

    private ByteBuffer decodeValues() {
      byte[] bytes;
      try {
        bytes = Base64.getDecoder().decode(getString("figures"));
      } catch (IllegalArgumentException e) {
        throw expect("figures", "Base64");
      }
      if (bytes.length != codes.length() * BYTES_PER_LINK) {
        throw expect("figures", BYTES_PER_LINK + " bytes for each tested link");
      }
      return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private String getString(String name) {
      if (fields.get(name) instanceof JsonPrimitive value && value.isString()) {
        return value.getAsString();
      }
      throw expect(name, "a string");
    }

    private ProbeException expect(String name, String expectation) {
      return TreeParser.createError(path + "." + name, expectation);
    }
  }
}
