package io.commprobe.internal.json;

import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import io.commprobe.ProbeException;
import io.commprobe.Result;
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

  record Document(String format, int version, ResultKind kind, Result result) {}

  private final TreeParser parser = new TreeParser();
  private final JsonObject fields = new JsonObject();
  private boolean eofReached;

  private Envelope() {}

  /** Writes {@code result} in the current format version, and flushes {@code out}. */
  public static void write(Result result, Writer out) throws IOException {
    new ValueWriter(out).writeValue(new Document(FORMAT, VERSION, ResultKind.of(result), result));
    out.write('\n');
    out.flush();
  }

  /** Reads a result of any format version up to the current one, or throws {@code BAD_INPUT}. */
  public static Result read(Reader in) throws IOException {
    Envelope envelope = new Envelope();
    envelope.parseDocument(in);
    return new ValueReader(envelope.parser, envelope.readVersion())
        .readResult(envelope.fields, "$");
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
    long version = new ValueReader(parser, VERSION).readField(fields, "version", Long.class, "$");
    if (version > VERSION) {
      throw createRejection(
          ("it has format version " + version + ", but this release reads up to version ")
              + (VERSION + "; use a newer commprobe"));
    }
    if (version < 1) {
      throw TreeParser.createError("$.version", "at least 1");
    }
    return version;
  }

  private static ProbeException createUnknownFormatError() {
    return createRejection(
        "it is not a result saved by commprobe: it has no \"format\": \"commprobe\"");
  }

  static ProbeException createRejection(String message) {
    return new ProbeException(ProbeException.Kind.BAD_INPUT, message);
  }
}
