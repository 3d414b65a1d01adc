package io.commprobe.internal.json;

import static com.google.gson.stream.JsonToken.BOOLEAN;
import static com.google.gson.stream.JsonToken.NUMBER;
import static com.google.gson.stream.JsonToken.STRING;

import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.Longs;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Binds numbers, booleans, strings, enums and times. Gson's own adapters coerce: they would read
 * 1.5 as the integer 1, and an unknown enum constant as null.
 */
final class ScalarAdapter<T> extends TypeAdapter<T> {
  private static final Set<String> NON_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private static final Map<Class<?>, ScalarAdapter<?>> ADAPTERS =
      Map.of(
          Integer.class,
          new ScalarAdapter<>(
              NUMBER,
              "a whole number below 2^31",
              text -> Math.toIntExact(Longs.parseProduct(text, 1))),
          Long.class,
          new ScalarAdapter<>(
              NUMBER, "a whole number below 2^63", text -> Longs.parseProduct(text, 1)),
          Double.class,
          new ScalarAdapter<>(NUMBER, "a number", Double::valueOf),
          Float.class,
          new ScalarAdapter<>(NUMBER, "a number", Float::valueOf),
          Boolean.class,
          new ScalarAdapter<>(BOOLEAN, "true or false", Boolean::valueOf),
          String.class,
          new ScalarAdapter<>(STRING, "a string", text -> text),
          Instant.class,
          new ScalarAdapter<>(STRING, "a time in ISO 8601 form", Instant::parse),
          Duration.class,
          new ScalarAdapter<>(STRING, "a duration in ISO 8601 form", Duration::parse));

  private final JsonToken token;
  private final String expectation;
  private final Function<String, T> parser;

  private ScalarAdapter(JsonToken token, String expectation, Function<String, T> parser) {
    this.token = token;
    this.expectation = expectation;
    this.parser = parser;
  }

  /** Returns the adapter for {@code type}, or null if it is not a scalar type. */
  static @Nullable ScalarAdapter<?> findAdapter(Class<?> type) {
    if (!type.isEnum()) {
      return ADAPTERS.get(MethodType.methodType(type).wrap().returnType());
    }
    Map<String, Object> constants = new LinkedHashMap<>();
    for (Object constant : type.getEnumConstants()) {
      constants.put(Formats.formatConstant((Enum<?>) constant), constant);
    }
    return new ScalarAdapter<>(
        STRING,
        "one of " + constants.keySet(),
        name -> Optional.ofNullable(constants.get(name)).orElseThrow());
  }

  @Override
  public void write(JsonWriter out, T value) throws IOException {
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      out.value(number);
    } else if (value.equals(Double.POSITIVE_INFINITY)) {
      // A number, so that other programs can sort the slowdown of a failure with the others.
      out.value(new BigDecimal("1e999"));
    } else if (value instanceof Boolean flag) {
      out.value(flag);
    } else {
      out.value(
          value instanceof Enum<?> constant ? Formats.formatConstant(constant) : value.toString());
    }
  }

  @Override
  public T read(JsonReader in) throws IOException {
    String path = in.getPath();
    JsonToken actual = in.peek();
    if (actual == token || actual == STRING) {
      String text = actual == BOOLEAN ? Boolean.toString(in.nextBoolean()) : in.nextString();
      try {
        if (actual == token || (token == NUMBER && NON_FINITE.contains(text))) {
          return parser.apply(text);
        }
      } catch (NumberFormatException
          | ArithmeticException
          | DateTimeException
          | NoSuchElementException e) {
        throw FieldException.expect(path, expectation);
      }
    }
    throw FieldException.expect(path, expectation);
  }
}
