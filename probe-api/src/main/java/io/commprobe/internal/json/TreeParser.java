package io.commprobe.internal.json;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.commprobe.ProbeException;
import io.commprobe.RoundTrips;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Parses JSON into Gson's tree, so that fields may come in any order. Unlike Gson's parser, it
 * rejects duplicate fields and drops null fields. Link matrices and round trips, which can take
 * gigabytes, are decoded from the stream; the tree holds their index in a side table.
 */
final class TreeParser {
  private final List<Object> decodedValues = new ArrayList<>();

  /** Parses the value of the field {@code name} and adds it to {@code object} unless it is null. */
  void parseField(JsonReader in, String name, JsonObject object) throws IOException {
    if (in.peek() == JsonToken.NULL) {
      in.nextNull();
    } else if (object.has(name)) {
      throw createError(in.getPath(), "given only once");
    } else if ((name.equals("matrix") || name.equals("roundTrips")) && isResultField(in)) {
      object.addProperty(name, decodedValues.size());
      decodedValues.add(name.equals("matrix") ? MatrixCodec.read(in) : parseRoundTrips(in));
    } else {
      object.add(name, parseValue(in));
    }
  }

  /** Tells a field of a result from a key of a map, such as a host that is named matrix. */
  private static boolean isResultField(JsonReader in) {
    return in.getPath().matches("\\$.*\\.result(\\.\\w+\\[\\d+])?\\.\\w+");
  }

  JsonElement parseValue(JsonReader in) throws IOException {
    if (in.peek() == JsonToken.BEGIN_OBJECT) {
      JsonObject object = new JsonObject();
      in.beginObject();
      while (in.hasNext()) {
        parseField(in, in.nextName(), object);
      }
      in.endObject();
      return object;
    }
    if (in.peek() == JsonToken.BEGIN_ARRAY) {
      JsonArray array = new JsonArray();
      in.beginArray();
      while (in.hasNext()) {
        array.add(parseValue(in));
      }
      in.endArray();
      return array;
    }
    // The token is complete, because peek has read it, unless it is a string.
    return in.peek() == JsonToken.STRING
        ? new JsonPrimitive(in.nextString())
        : JsonParser.parseReader(in);
  }

  private static RoundTrips parseRoundTrips(JsonReader in) throws IOException {
    String path = in.getPath();
    Map<String, long[]> lists = new HashMap<>();
    try {
      for (in.beginObject(); in.hasNext(); ) {
        String name = in.nextName();
        if (name.equals("startNanos") || name.equals("endNanos")) {
          LongStream.Builder list = LongStream.builder();
          for (in.beginArray(); in.hasNext(); ) {
            list.add(in.nextLong());
          }
          in.endArray();
          lists.put(name, list.build().toArray());
        } else {
          in.skipValue();
        }
      }
      in.endObject();
    } catch (IllegalStateException | NumberFormatException wrongToken) {
      lists.clear();
    }
    long[] startNanos = lists.get("startNanos");
    long[] endNanos = lists.get("endNanos");
    if (startNanos == null || endNanos == null) {
      throw createError(path, "two lists of whole numbers, startNanos and endNanos");
    }
    return RoundTrips.of(startNanos, endNanos);
  }

  /** Returns the link matrix or the round trips that an element of the tree refers to. */
  Object getDecodedValue(JsonElement index) {
    return decodedValues.get(index.getAsInt());
  }

  /** Returns the error of a value that is not what {@code expectation} says. */
  static ProbeException createError(String path, String expectation) {
    return Envelope.createRejection("it is corrupted: " + path + " must be " + expectation);
  }
}
