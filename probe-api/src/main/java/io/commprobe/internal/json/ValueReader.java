package io.commprobe.internal.json;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.commprobe.ProbeException;
import io.commprobe.ProbeOptions;
import io.commprobe.Result;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.internal.util.Formats;
import io.commprobe.internal.util.Longs;
import io.commprobe.links.LinkMatrix;
import io.commprobe.links.LinkReport;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Creates values from a JSON tree, and rejects an invalid one with its JSONPath. Gson's own binding
 * would pass 0 or null for an absent field, and read 1.5 as the integer 1.
 */
final class ValueReader {
  /** How a scalar type is written, and how it is parsed. */
  private record Scalar(
      String expectation, Predicate<JsonPrimitive> hasForm, Function<String, ?> parser) {}

  private static final Set<String> NON_FINITE = Set.of("NaN", "Infinity", "-Infinity");
  private static final Map<Class<?>, Scalar> SCALARS =
      Map.of(
          int.class,
              new Scalar(
                  "a whole number below 2^31",
                  ValueReader::isNumber,
                  text -> Math.toIntExact(Longs.parseProduct(text, 1))),
          long.class,
              new Scalar(
                  "a whole number below 2^63",
                  ValueReader::isNumber,
                  text -> Longs.parseProduct(text, 1)),
          double.class, new Scalar("a number", ValueReader::isNumber, Double::valueOf),
          float.class, new Scalar("a number", ValueReader::isNumber, Float::valueOf),
          boolean.class, new Scalar("true or false", JsonPrimitive::isBoolean, Boolean::valueOf),
          String.class, new Scalar("a string", JsonPrimitive::isString, text -> text),
          Instant.class,
              new Scalar("a time in ISO 8601 form", JsonPrimitive::isString, Instant::parse),
          Duration.class,
              new Scalar("a duration in ISO 8601 form", JsonPrimitive::isString, Duration::parse));

  private final TreeParser parser;
  private final long version;
  private final Map<Class<?>, RecordComponent[]> componentsByClass = new HashMap<>();

  /** Creates a reader of the trees of {@code parser}, which have this format version. */
  ValueReader(TreeParser parser, long version) {
    this.parser = parser;
    this.version = version;
  }

  /** Reads the fields {@code kind} and {@code result} of an object. */
  Result readResult(JsonObject object, String path) {
    ResultKind kind = readField(object, "kind", ResultKind.class, path);
    Result result = readField(object, "result", kind.getResultClass(), path);
    return result instanceof LinkReport report
        ? Migration.upgradeLinkReport(report, version)
        : result;
  }

  <T> T readField(JsonObject object, String name, Class<T> type, String path) {
    return type.cast(readField(object, name, (Type) type, path));
  }

  private Object readField(JsonObject object, String name, Type type, String path) {
    if (type instanceof ParameterizedType generic && generic.getRawType() == Optional.class) {
      return Optional.ofNullable(object.get(name))
          .map(json -> readValue(json, generic.getActualTypeArguments()[0], path + "." + name));
    }
    if (object.has(name)) {
      return readValue(object.get(name), type, path + "." + name);
    }
    if (type == RoundTrips.class) {
      return RoundTrips.none();
    }
    throw TreeParser.createError(path, "an object with the field \"" + name + "\"");
  }

  private Object readValue(JsonElement json, Type type, String path) {
    if (type instanceof ParameterizedType generic) {
      return readCollection(json, generic, path);
    } else if (type == LinkMatrix.class || type == RoundTrips.class) {
      return parser.getDecodedValue(json);
    } else if (type == Result.class) {
      return readResult(requireObject(json, path), path);
    } else if (type == SweepResult.class) {
      JsonObject sweep = inheritConditions(requireObject(json, path));
      return construct(readRecord(sweep, SavedForms.Sweep.class, path)::toResult, path);
    } else if (type == ProbeOptions.class) {
      return construct(readRecord(json, SavedForms.Options.class, path)::toOptions, path);
    }
    Class<?> valueClass = (Class<?>) type;
    if (valueClass.isRecord()) {
      return readRecord(json, valueClass, path);
    }
    return valueClass.isEnum()
        ? readConstant(json, valueClass, path)
        : readScalar(json, valueClass, path);
  }

  private Object readCollection(JsonElement json, ParameterizedType type, String path) {
    Type[] arguments = type.getActualTypeArguments();
    if (type.getRawType() == Map.class) {
      Map<String, Object> map = new LinkedHashMap<>();
      requireObject(json, path)
          .asMap()
          .forEach((key, value) -> map.put(key, readValue(value, arguments[1], path + "." + key)));
      return map;
    }
    if (!(json instanceof JsonArray array)) {
      throw TreeParser.createError(path, "a list");
    }
    List<Object> list = new ArrayList<>();
    array.forEach(
        element -> list.add(readValue(element, arguments[0], path + "[" + list.size() + "]")));
    return type.getRawType() == Set.class ? new LinkedHashSet<>(list) : list;
  }

  private <T> T readRecord(JsonElement json, Class<T> type, String path) {
    JsonObject object = requireObject(json, path);
    Migration.addMissingFields(object, type, version);
    RecordComponent[] components =
        componentsByClass.computeIfAbsent(type, Class::getRecordComponents);
    Class<?>[] types = new Class<?>[components.length];
    Object[] values = new Object[components.length];
    for (int i = 0; i < components.length; i++) {
      types[i] = components[i].getType();
      values[i] = readField(object, components[i].getName(), components[i].getGenericType(), path);
    }
    return construct(() -> type.getDeclaredConstructor(types).newInstance(values), path);
  }

  /** Returns what {@code factory} creates, or adds the path to the error of its validation. */
  private static <T> T construct(Callable<T> factory, String path) {
    try {
      return factory.call();
    } catch (Exception e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw cause instanceof ProbeException
          ? Envelope.createRejection(
              "it is corrupted: " + path + " is invalid: " + cause.getMessage())
          : new IllegalStateException("cannot create " + path, cause);
    }
  }

  /** Gives a sweep's conditions to each of its measurements that has none. */
  private static JsonObject inheritConditions(JsonObject sweep) {
    for (String name : List.of("measurements", "refinements")) {
      if (sweep.get(name) instanceof JsonArray list && sweep.has("conditions")) {
        for (JsonElement element : list) {
          if (element instanceof JsonObject measurement && !measurement.has("conditions")) {
            measurement.add("conditions", sweep.get("conditions"));
          }
        }
      }
    }
    return sweep;
  }

  private static Object readConstant(JsonElement json, Class<?> type, String path) {
    Map<String, Object> constants = new LinkedHashMap<>();
    for (Object constant : type.getEnumConstants()) {
      constants.put(Formats.formatConstant((Enum<?>) constant), constant);
    }
    Object constant = json.isJsonPrimitive() ? constants.get(json.getAsString()) : null;
    if (constant == null) {
      throw TreeParser.createError(path, "one of " + constants.keySet());
    }
    return constant;
  }

  private static Object readScalar(JsonElement json, Class<?> type, String path) {
    Scalar scalar =
        Objects.requireNonNull(SCALARS.get(MethodType.methodType(type).unwrap().returnType()));
    try {
      if (json instanceof JsonPrimitive value && scalar.hasForm.test(value)) {
        return scalar.parser.apply(value.getAsString());
      }
    } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
      // Reported below, like a value of another type.
    }
    throw TreeParser.createError(path, scalar.expectation);
  }

  private static boolean isNumber(JsonPrimitive value) {
    return value.isNumber() || NON_FINITE.contains(value.getAsString());
  }

  private static JsonObject requireObject(JsonElement json, String path) {
    if (json instanceof JsonObject object) {
      return object;
    }
    throw TreeParser.createError(path, "an object");
  }
}
