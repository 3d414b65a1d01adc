package io.commprobe.internal.json;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.links.LinkMatrix;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Selects the Gson adapter for each type that occurs in a result.
 *
 * @param parser the parser whose trees are bound
 * @param version the format version of those trees
 */
record ResultAdapterFactory(TreeParser parser, long version) implements TypeAdapterFactory {
  private interface ValueWriter<T> {
    void write(JsonWriter out, T value) throws IOException;
  }

  private interface ValueReader<T> {
    T read(JsonReader in) throws IOException;
  }

  Gson createGson() {
    return new GsonBuilder().registerTypeAdapterFactory(this).create();
  }

  @Override
  @SuppressWarnings("unchecked") // each branch of findAdapter matches the type that it tests
  public <T> @Nullable TypeAdapter<T> create(Gson gson, TypeToken<T> type) {
    return (TypeAdapter<T>) findAdapter(gson, type);
  }

  @SuppressWarnings("unchecked") // each adapter is only given values of its type
  private @Nullable TypeAdapter<?> findAdapter(Gson gson, TypeToken<?> type) {
    Class<?> rawType = type.getRawType();
    if (rawType == ProbeOptions.class) {
      return createOptionsAdapter(gson.getAdapter(SavedOptions.class));
    } else if (rawType.isRecord()) {
      return new RecordAdapter<>(rawType, version, gson.getDelegateAdapter(this, type), gson);
    } else if (Collection.class.isAssignableFrom(rawType)) {
      return createCollectionAdapter((TypeAdapter<Object>) gson.getDelegateAdapter(this, type));
    } else if (rawType == Map.class) {
      return createMapAdapter((TypeAdapter<Map<?, ?>>) gson.getDelegateAdapter(this, type));
    } else if (rawType == Optional.class) {
      Type valueType = ((ParameterizedType) type.getType()).getActualTypeArguments()[0];
      TypeAdapter<Object> adapter =
          ((TypeAdapter<Object>) gson.getAdapter(TypeToken.get(valueType))).nullSafe();
      return ResultAdapterFactory.<Optional<?>>createAdapter(
          (out, optional) -> adapter.write(out, optional.orElse(null)),
          in -> Optional.ofNullable(adapter.read(in)));
    } else if (rawType == RoundTrips.class) {
      return createAdapter(
          RoundTripsCodec::write,
          in -> parser.findDecoded(in, RoundTrips.class).orElse(RoundTrips.none()));
    } else if (rawType == LinkMatrix.class) {
      return createAdapter(
          MatrixCodec::write, in -> parser.findDecoded(in, LinkMatrix.class).orElseThrow());
    }
    return rawType == SweepResult.class
        ? new SweepAdapter(gson)
        : ScalarAdapter.findAdapter(rawType);
  }

  private static TypeAdapter<ProbeOptions> createOptionsAdapter(TypeAdapter<SavedOptions> fields) {
    return createAdapter(
        (out, options) -> fields.write(out, SavedOptions.of(options)),
        in -> {
          String path = in.getPath();
          try {
            return fields.read(in).toOptions();
          } catch (ProbeException e) {
            throw FieldException.wrap(path, e);
          }
        });
  }

  /** Sorts a set, so that the output is reproducible. */
  private static TypeAdapter<Object> createCollectionAdapter(TypeAdapter<Object> delegate) {
    return createAdapter(
        (out, value) ->
            delegate.write(
                out,
                value instanceof Set<?> set
                    ? set.stream().sorted(Comparator.comparing(Object::toString)).toList()
                    : value),
        in -> {
          FieldException.requireToken(in, JsonToken.BEGIN_ARRAY, "a list");
          return delegate.read(in);
        });
  }

  /** Sorts the keys, so that the output is reproducible. */
  private static TypeAdapter<Map<?, ?>> createMapAdapter(TypeAdapter<Map<?, ?>> delegate) {
    return createAdapter(
        (out, map) -> delegate.write(out, new TreeMap<>(map)),
        in -> {
          FieldException.requireToken(in, JsonToken.BEGIN_OBJECT, "an object");
          return delegate.read(in);
        });
  }

  private static <T> TypeAdapter<T> createAdapter(ValueWriter<T> writer, ValueReader<T> reader) {
    return new TypeAdapter<>() {
      @Override
      public void write(JsonWriter out, T value) throws IOException {
        writer.write(out, value);
      }

      @Override
      public T read(JsonReader in) throws IOException {
        return reader.read(in);
      }
    };
  }
}
