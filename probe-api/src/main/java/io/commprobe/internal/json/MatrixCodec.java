package io.commprobe.internal.json;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import io.commprobe.internal.util.EnumMasks;
import io.commprobe.links.Link;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.Verdict;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;

/**
 * Streams a link matrix to and from JSON, one row at a time. Row {@code a} has a verdict character
 * for each higher rank, and for each tested link a base-32 digit of flags and five little-endian
 * floats in Base64.
 */
final class MatrixCodec {
  private static final int BYTES_PER_LINK = 5 * Float.BYTES;
  private static final char UNTESTED = '-';
  private static final String VERDICT_CODES = "ocsf";
  private static final List<Verdict> VERDICTS =
      List.of(Verdict.OK, Verdict.CONTENDED, Verdict.SLOW, Verdict.FAILED);

  private static final String FLAG_DIGITS = "0123456789abcdefghijklmnopqrstuv";
  private static final List<Set<Link.Flag>> FLAG_SETS = EnumMasks.createAllSets(Link.Flag.class);

  private MatrixCodec() {}

  static void write(JsonWriter out, LinkMatrix matrix) throws IOException {
    int rankCount = matrix.ranks();
    ByteBuffer values =
        ByteBuffer.allocate(rankCount * BYTES_PER_LINK).order(ByteOrder.LITTLE_ENDIAN);
    out.beginArray();
    for (int rankA = 0; rankA < rankCount - 1; rankA++) {
      StringBuilder verdicts = new StringBuilder();
      StringBuilder flags = new StringBuilder();
      values.clear();
      for (int rankB = rankA + 1; rankB < rankCount; rankB++) {
        Link link = matrix.link(rankA, rankB).orElse(null);
        if (link == null) {
          verdicts.append(UNTESTED);
          continue;
        }
        verdicts.append(VERDICT_CODES.charAt(VERDICTS.indexOf(link.verdict())));
        flags.append(FLAG_DIGITS.charAt(EnumMasks.encode(link.flags())));
        values.putFloat(link.latencyMicros()).putFloat(link.transferMicros());
        values.putFloat(link.reverseMicros());
        values.putFloat(link.latencyError()).putFloat(link.transferError());
      }
      byte[] packed = Arrays.copyOf(values.array(), values.position());
      out.beginObject().name("verdicts").value(verdicts.toString());
      out.name("flags").value(flags.toString());
      // Base64 needs no escaping.
      out.name("figures").jsonValue('"' + Base64.getEncoder().encodeToString(packed) + '"');
      out.endObject();
    }
    out.endArray();
  }

  static LinkMatrix read(JsonReader in) throws IOException {
    String path = in.getPath();
    FieldException.requireToken(in, JsonToken.BEGIN_ARRAY, "a list of rows");
    in.beginArray();
    Row firstRow = Row.read(in);
    int rankCount = firstRow.getString("verdicts").length() + 1;
    LinkMatrix.Builder matrix = LinkMatrix.builder(rankCount);
    addRow(firstRow, 0, rankCount, matrix);
    int rowCount = 1;
    while (in.hasNext()) {
      addRow(Row.read(in), rowCount++, rankCount, matrix);
    }
    in.endArray();
    if (rowCount != rankCount - 1) {
      throw FieldException.expect(path, "a list of " + (rankCount - 1) + " rows");
    }
    return matrix.build();
  }

  private static void addRow(Row row, int rankA, int rankCount, LinkMatrix.Builder matrix) {
    String verdicts = row.getString("verdicts");
    if (verdicts.length() != rankCount - rankA - 1) {
      throw row.expect("verdicts", "one character for each higher rank");
    }
    int linkCount = verdicts.replace(String.valueOf(UNTESTED), "").length();
    ByteBuffer values = decodeValues(row, linkCount);
    String flags = row.fields.has("flags") ? row.getString("flags") : null;
    if (flags != null && flags.length() != linkCount) {
      throw row.expect("flags", "one base-32 digit for each tested link");
    }
    int linkIndex = 0;
    for (int i = 0; i < verdicts.length(); i++) {
      int code = VERDICT_CODES.indexOf(verdicts.charAt(i));
      if (code >= 0) {
        float latency = values.getFloat();
        float transfer = values.getFloat();
        float reverse = values.getFloat();
        // Version 1 has no flags; a link is then directional if its two transfer times differ.
        int mask =
            flags != null
                ? FLAG_DIGITS.indexOf(flags.charAt(linkIndex++))
                : (transfer == reverse ? 0 : 1);
        if (mask < 0) {
          throw row.expect("flags", "made of the characters " + FLAG_DIGITS);
        }
        matrix.add(
            new Link(
                rankA,
                rankA + 1 + i,
                latency,
                transfer,
                reverse,
                values.getFloat(),
                values.getFloat(),
                VERDICTS.get(code),
                FLAG_SETS.get(mask)));
      } else if (verdicts.charAt(i) != UNTESTED) {
        throw row.expect("verdicts", "made of the characters " + VERDICT_CODES + UNTESTED);
      }
    }
  }

  private static ByteBuffer decodeValues(Row row, int linkCount) {
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(row.getString("figures"));
    } catch (IllegalArgumentException e) {
      throw row.expect("figures", "Base64");
    }
    if (bytes.length != linkCount * BYTES_PER_LINK) {
      throw row.expect("figures", BYTES_PER_LINK + " bytes for each tested link");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private record Row(String path, JsonObject fields) {
    static Row read(JsonReader in) throws IOException {
      FieldException.requireToken(in, JsonToken.BEGIN_OBJECT, "an object");
      return new Row(in.getPath(), new TreeParser().parseValue(in).getAsJsonObject());
    }

    String getString(String name) {
      if (fields.get(name) instanceof JsonPrimitive value && value.isString()) {
        return value.getAsString();
      }
      throw expect(name, "a string");
    }

    FieldException expect(String name, String expectation) {
      return FieldException.expect(path + "." + name, expectation);
    }
  }
}
