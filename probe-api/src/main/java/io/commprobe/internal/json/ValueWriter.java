package io.commprobe.internal.json;

import com.google.gson.FormattingStyle;
import com.google.gson.stream.JsonWriter;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.ProbeOptions;
import io.commprobe.RoundTrips;
import io.commprobe.SweepResult;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkMatrix;
import java.io.IOException;
import java.io.Writer;
import java.lang.reflect.RecordComponent;
import java.util.Base64;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a record as an object with a field for each component. Objects are indented, and a list of
 * scalars is on one line. Sets and maps are sorted, so that the output is reproducible.
 */
final class ValueWriter {
  private final JsonWriter out;
  private @Nullable Conditions sweepConditions;

  ValueWriter(Writer text) {
    out = new JsonWriter(text);
  }

  void writeValue(Object value) throws IOException {
    if (value instanceof Record record) {
      writeObject(listFields(record));
    } else if (value instanceof SweepResult sweep) {
      sweepConditions = sweep.conditions();
      writeValue(new SavedForms.Sweep(sweep));
      sweepConditions = null;
    } else if (value instanceof ProbeOptions options) {
      writeValue(new SavedForms.Options(options));
    } else if (value instanceof LinkMatrix matrix) {
      writeList(
          IntStream.range(0, matrix.ranks() - 1)
              .mapToObj(rank -> MatrixCodec.encodeRow(matrix, rank)));
    } else if (value instanceof RoundTrips trips) {
      Map<String, Object> lists = new LinkedHashMap<>();
      lists.put("startNanos", IntStream.range(0, trips.count()).mapToObj(trips::startNanos));
      lists.put("endNanos", IntStream.range(0, trips.count()).mapToObj(trips::endNanos));
      writeObject(lists);
    } else if (value instanceof Map<?, ?> map) {
      writeObject(new TreeMap<>(map));
    } else if (value instanceof Set<?> set) {
      writeList(set.stream().sorted(Comparator.comparing(Object::toString)));
    } else if (value instanceof List<?> list) {
      writeList(list.stream());
    } else if (value instanceof Stream<?> stream) {
      writeList(stream);
    } else {
      writeScalar(value);
    }
  }

  /** Returns the components of a record, apart from those that are empty or inherited. */
  private Map<String, Object> listFields(Record record) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      try {
        Object value = component.getAccessor().invoke(record);
        fields.put(
            component.getName(),
            value instanceof Optional<?> optional ? optional.orElse(null) : value);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("cannot read " + component, e);
      }
    }
    fields.values().removeIf(value -> value == null || value.equals(RoundTrips.none()));
    if (record instanceof Measurement) {
      fields.remove("conditions", sweepConditions);
    } else if (record instanceof SavedForms.ComparisonInput input) {
      fields.put("baselines", input.baselines().stream().map(SavedForms.Tagged::new));
      fields.put("current", new SavedForms.Tagged(input.current()));
    }
    return fields;
  }

  private void writeObject(Map<?, ?> fields) throws IOException {
    out.setFormattingStyle(FormattingStyle.PRETTY);
    out.beginObject();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      out.name(field.getKey().toString());
      writeValue(field.getValue());
    }
    out.endObject();
  }

  private void writeList(Stream<?> elements) throws IOException {
    out.beginArray().setFormattingStyle(FormattingStyle.COMPACT.withSpaceAfterSeparators(true));
    for (Iterator<?> remaining = elements.iterator(); remaining.hasNext(); ) {
      writeValue(remaining.next());
    }
    out.endArray().setFormattingStyle(FormattingStyle.PRETTY);
  }

  private void writeScalar(Object value) throws IOException {
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      out.value(number);
    } else if (value.equals(Double.POSITIVE_INFINITY)) {
      // A number, so that other programs can sort the slowdown of a failure with the others.
      out.jsonValue("1E+999");
    } else if (value instanceof byte[] bytes) {
      // Base64 needs no escaping.
      out.jsonValue('"' + Base64.getEncoder().encodeToString(bytes) + '"');
    } else if (value instanceof Boolean flag) {
      out.value(flag);
    } else {
      out.value(
          value instanceof Enum<?> constant ? Formats.formatConstant(constant) : value.toString());
    }
  }
}
