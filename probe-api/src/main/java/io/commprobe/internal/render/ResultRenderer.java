package io.commprobe.internal.render;

import io.commprobe.Caveat;
import io.commprobe.Conditions;
import io.commprobe.Measurement;
import io.commprobe.Mode;
import io.commprobe.Result;
import io.commprobe.SweepResult;
import io.commprobe.group.GroupResult;
import io.commprobe.group.LoadResult;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import io.commprobe.links.LinkReport;
import io.commprobe.monitor.MonitorSnapshot;
import io.commprobe.placement.Placement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Renders a result of any kind. */
public final class ResultRenderer {
  private static final int MAX_LISTED_HOSTS = 8;

  private ResultRenderer() {}

  /** Renders the values, then the caveats and conditions. */
  public static void renderResult(Result result, ReportWriter writer) {
    if (result instanceof Measurement measurement) {
      MeasurementRenderer.renderMeasurement(measurement, writer);
    } else if (result instanceof SweepResult sweep) {
      SweepRenderer.renderSweep(sweep, writer);
    } else if (result instanceof MonitorSnapshot snapshot) {
      MonitorRenderer.renderSnapshot(snapshot, writer);
    } else if (result instanceof LinkReport report) {
      LinkRenderer.renderLinkReport(report, writer);
    } else if (result instanceof GroupResult group) {
      GroupRenderer.renderGroup(group, writer);
    } else if (result instanceof LoadResult load) {
      LoadRenderer.renderLoad(load, writer);
    } else if (result instanceof OperationsResult operations) {
      GroupRenderer.renderOperations(operations, writer);
    } else if (result instanceof Placement placement) {
      PlacementRenderer.renderPlacement(placement, writer);
    } else {
      throw createUnknownKindError(result);
    }
    renderFooter(result, writer);
  }

  /** Returns the exception for a {@link Result} whose class is not part of this library. */
  public static RuntimeException createUnknownKindError(Result result) {
    return Checks.createBadInput("result", "of a commprobe class", result.getClass().getName());
  }

  /** Renders the caveats and conditions. */
  public static void renderFooter(Result result, ReportWriter writer) {
    if (!result.caveats().isEmpty()) {
      writer.writeHeading("Caveats");
      result.caveats().stream().sorted().map(Caveat::description).forEach(writer::writeAlert);
    }
    writer.writeHeading("Conditions");
    Map<String, String> properties = describeConditions(result);
    Instant time = result.conditions().time();
    if (!time.equals(Instant.EPOCH)) {
      properties.put("time", time.truncatedTo(ChronoUnit.SECONDS).toString());
    }
    writer.writeProperties(properties);
  }

  /** Returns the conditions that are known, other than the time, by name. */
  public static Map<String, String> describeConditions(Result result) {
    Conditions conditions = result.conditions();
    Map<String, String> properties = new LinkedHashMap<>();
    if (hasMode(result)) {
      boolean summed = conditions.mode() == Mode.BIDIRECTIONAL;
      properties.put(
          "mode",
          Formats.formatConstant(conditions.mode())
              + (summed ? " (bandwidths and message rates are the sum of both directions)" : ""));
    }
    properties.put("library", conditions.library().strip().replaceAll("\\s+", " "));
    properties.put(isMeasuredByProbe(conditions) ? "path" : "source", conditions.path());
    properties.put("JVM", conditions.jvm());
    properties.put(
        "hosts",
        Formats.formatList(conditions.hosts().stream().distinct().toList(), MAX_LISTED_HOSTS));
    if (isMeasuredByProbe(conditions)) {
      properties.put("settings", conditions.options().toString());
    }
    properties.put("commprobe", conditions.commprobeVersion());
    properties.values().removeIf(String::isEmpty);
    return properties;
  }

  /** Returns whether the result is of messages between pairs, in a mode that is known. */
  private static boolean hasMode(Result result) {
    return result instanceof Measurement
        || result instanceof SweepResult
        || result instanceof MonitorSnapshot
        || (result instanceof LinkReport && isMeasuredByProbe(result.conditions()));
  }

  /**
   * Returns which of a sweep's timed messages were verified. A corrupted message fails the call, so
   * every verified message of a result was intact.
   */
  public static String formatIntegrity(SweepResult sweep) {
    // An empty message has no payload to verify.
    List<Measurement> payloads = sweep.measurements().stream().filter(m -> m.bytes() > 0).toList();
    long verifiedSizeCount = payloads.stream().filter(m -> m.verifiedMessages() > 0).count();
    if (verifiedSizeCount == 0) {
      return "not known: the result records no verified message";
    }
    long messageCount = payloads.stream().mapToLong(Measurement::verifiedMessages).sum();
    String verified = " (" + Formats.formatCount(messageCount, "timed message") + " verified)";
    return verifiedSizeCount == payloads.size()
        ? "passed for the last timed message of every size" + verified
        : "verified at only " + verifiedSizeCount + " of " + payloads.size() + " sizes" + verified;
  }

  /** Returns " between rank 0 (a) and rank 1 (b)", or an empty string if the pair is not known. */
  public static String formatRankPair(Conditions conditions) {
    if (conditions.ranks().size() != 2) {
      return "";
    }
    return " between " + formatRank(conditions, 0) + " and " + formatRank(conditions, 1);
  }

  static boolean isMeasuredByProbe(Conditions conditions) {
    return !conditions.ranks().isEmpty() && !conditions.jvm().isEmpty();
  }

  private static String formatRank(Conditions conditions, int index) {
    return Formats.formatRank(conditions.ranks().get(index), conditions.hosts().get(index));
  }
}
