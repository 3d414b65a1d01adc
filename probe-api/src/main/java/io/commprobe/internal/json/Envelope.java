package io.commprobe.internal.json;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import com.google.gson.stream.MalformedJsonException;
import io.commprobe.ProbeException;
import io.commprobe.Result;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import java.io.EOFException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.Set;

/** Reads and writes a saved result: the fields format, version and kind, and the result itself. */
public final class Envelope {
  private static final String FORMAT = "commprobe";
  private static final int VERSION = 3;
  private static final Set<String> FIELDS = Set.of("format", "version", "kind", "result");

  private final TreeParser parser = new TreeParser();
  private final JsonObject fields = new JsonObject();
  private boolean eofReached;

  private Envelope() {}

  /** Writes {@code result} in the current format version, and flushes {@code out}. */
  public static void write(Result result, Writer out) throws IOException {
    ResultKind kind = ResultKind.of(result);
    JsonWriter json = new ResultJsonWriter(out);
    json.beginObject().name("format").value(FORMAT).name("version").value(VERSION);
    json.name("kind").value(Formats.formatConstant(kind)).name("result");
    writeResult(json, result, kind.getResultClass());
    json.endObject();
    out.write('\n');
    out.flush();
  }

  private static <T> void writeResult(JsonWriter out, Result result, Class<T> type)
      throws IOException {
    new ResultAdapterFactory(new TreeParser(), VERSION)
        .createGson()
        .getAdapter(type)
        .write(out, type.cast(result));
  }

  /** Reads a result of any format version up to the current one, or throws {@code BAD_INPUT}. */
  public static Result read(Reader in) throws IOException {
    Envelope envelope = new Envelope();
    try {
      envelope.parseDocument(in);
      return envelope.bindResult();
    } catch (FieldException e) {
      throw createRejection("it is corrupted: " + e.getMessage());
    }
  }

  private void parseDocument(Reader in) throws IOException {
    // Gson reports text that ends inside a token as malformed, not as truncated.
    JsonReader json =
        new JsonReader(
            new FilterReader(in) {
              @Override
              public int read(char[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                eofReached |= count < 0;
                return count;
              }
            });
    json.setStrictness(Strictness.STRICT);
    try {
      parseFields(json);
    } catch (EOFException | MalformedJsonException e) {
      if (eofReached) {
        throw createRejection("it is empty or truncated: the text ends before the result does");
      }
      throw fields.isEmpty()
          ? createUnknownFormatError()
          : createRejection("its JSON is corrupted at " + json.getPath());
    }
    if (!fields.has("format")) {
      throw createUnknownFormatError();
    }
  }

  private void parseFields(JsonReader json) throws IOException {
    if (json.peek() != JsonToken.BEGIN_OBJECT) {
      throw createUnknownFormatError();
    }
    json.beginObject();
    while (json.hasNext()) {
      String name = json.nextName();
      if (FIELDS.contains(name)) {
        parser.parseField(json, name, fields);
      } else {
        json.skipValue();
      }
      // Checked as early as possible: the result of another format or version may fail to parse.
      if (fields.has("format") && !fields.get("format").equals(new JsonPrimitive(FORMAT))) {
        throw createUnknownFormatError();
      }
      if (fields.has("format") && fields.has("version")) {
        readVersion();
      }
    }
    json.endObject();
    if (json.peek() != JsonToken.END_DOCUMENT) {
      throw new MalformedJsonException("text follows the result");
    }
  }

  private long readVersion() {
    long version = bindField("version", Long.class, VERSION);
    if (version > VERSION) {
      throw createRejection(
          ("it has format version " + version + ", but this release reads up to version ")
              + (VERSION + "; use a newer commprobe"));
    }
    if (version < 1) {
      throw FieldException.expect("$.version", "at least 1");
    }
    return version;
  }

  private Result bindResult() {
    long version = readVersion();
    ResultKind kind = bindField("kind", ResultKind.class, version);
    Result result = bindField("result", kind.getResultClass(), version);
    return version < VERSION && result instanceof LinkReport report
        ? Migration.upgradeLinkReport(report, version)
        : result;
  }

  private <T> T bindField(String name, Class<T> type, long version) {
    if (!fields.has(name)) {
      throw FieldException.expect("$", "an object with the field \"" + name + "\"");
    }
    try {
      Gson gson = new ResultAdapterFactory(parser, version).createGson();
      return gson.getAdapter(type).fromJsonTree(fields.get(name));
    } catch (FieldException e) {
      throw e.resolveAgainst("$." + name);
    }
  }

  private static ProbeException createUnknownFormatError() {
    return createRejection(
        "it is not a result saved by commprobe: it has no \"format\": \"commprobe\"");
  }

  private static ProbeException createRejection(String message) {
    return new ProbeException(ProbeException.Kind.BAD_INPUT, message);
  }
}
