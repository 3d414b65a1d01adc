package io.commprobe.internal.linktest;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Carries a public record of numbers, strings, enums, collections and records to the other ranks.
 * Unlike the saved format, it needs no library to be loaded on every rank of a running job.
 */
final class RecordCodec {
  private RecordCodec() {}

  static byte[] encode(Record value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      write(new DataOutputStream(bytes), value);
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("cannot encode " + value.getClass(), e);
    }
    return bytes.toByteArray();
  }

  static <T extends Record> T decode(byte[] bytes, Class<T> type) {
    try {
      return type.cast(read(new DataInputStream(new ByteArrayInputStream(bytes)), type));
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("cannot decode " + type, e);
    }
  }

  @SuppressWarnings("EnumOrdinal") // all ranks run the same protocol version
  private static void write(DataOutputStream out, Object value)
      throws IOException, ReflectiveOperationException {
    if (value instanceof Number number) {
      out.writeDouble(number.doubleValue());
    } else if (value instanceof Enum<?> constant) {
      out.writeInt(constant.ordinal());
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    } else if (value instanceof Map<?, ?> map) {
      write(out, map.keySet());
      write(out, map.values());
    } else if (value instanceof Collection<?> elements) {
      out.writeInt(elements.size());
      for (Object element : elements) {
        write(out, element);
      }
    } else {
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        write(out, component.getAccessor().invoke(value));
      }
    }
  }

  private static Object read(DataInputStream in, Type type)
      throws IOException, ReflectiveOperationException {
    if (type instanceof ParameterizedType generic) {
      List<Object> elements = readList(in, generic.getActualTypeArguments()[0]);
      if (generic.getRawType() != Map.class) {
        return generic.getRawType() == Set.class ? Set.copyOf(elements) : elements;
      }
      Map<Object, Object> map = new HashMap<>();
      for (Object value : readList(in, generic.getActualTypeArguments()[1])) {
        map.put(elements.get(map.size()), value);
      }
      return map;
    }
    Class<?> rawType = (Class<?>) type;
    if (rawType.isRecord()) {
      RecordComponent[] components = rawType.getRecordComponents();
      Class<?>[] types = new Class<?>[components.length];
      Object[] values = new Object[components.length];
      for (int i = 0; i < components.length; i++) {
        types[i] = components[i].getType();
        values[i] = read(in, components[i].getGenericType());
      }
      return rawType.getConstructor(types).newInstance(values);
    } else if (rawType.isEnum()) {
      return rawType.getEnumConstants()[in.readInt()];
    } else if (rawType == String.class) {
      return new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
    }
    double number = in.readDouble();
    if (rawType == int.class || rawType == Integer.class) {
      return (int) number;
    } else if (rawType == long.class) {
      return (long) number;
    }
    return rawType == float.class ? (Object) (float) number : (Object) number;
  }

  private static List<Object> readList(DataInputStream in, Type elementType)
      throws IOException, ReflectiveOperationException {
    List<Object> elements = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      elements.add(read(in, elementType));
    }
    return elements;
  }
}
