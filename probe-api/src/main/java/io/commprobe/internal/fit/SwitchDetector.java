package io.commprobe.internal.fit;

import io.commprobe.LinearFit;
import java.util.ArrayList;
import java.util.List;

/** Divides a curve at its protocol switches: large jumps that several sizes agree on. */
public final class SwitchDetector {
  /** Smaller jumps appear and disappear between launches. */
  private static final double MIN_JUMP_RATIO = 1.4;

  /** So do shorter ones: they are a few cache misses, whose cost depends on a launch's cores. */
  private static final double MIN_JUMP_MICROS = 0.4;

  /** This ratio suffices however short the times are. */
  private static final double SUFFICIENT_RATIO = 2;

  /** A gap that is nearly the whole measured range can hide any gradual change. */
  private static final double MAX_GAP_FRACTION = 0.9;

  private SwitchDetector() {}

  /** Returns one line for each range between switches. Each has at least two sizes. */
  public static List<LinearFit> fitSegments(TimeCurve curve) {
    List<LinearFit> segments = new ArrayList<>();
    int last = curve.bytes.length - 1;
    int first = 0;
    for (int i = 1; i < last; i++) {
      if (i - first >= 2 && isSwitch(curve, i)) {
        segments.add(LineFitter.fitLine(curve, first, i - 1));
        first = i;
      }
    }
    segments.add(LineFitter.fitLine(curve, first, last));
    return List.copyOf(segments);
  }

  /** Returns the ratio that a jump from {@code fasterMicros} must exceed. */
  static double computeMinRatio(double fasterMicros) {
    return Math.max(MIN_JUMP_RATIO, Math.min(SUFFICIENT_RATIO, 1 + MIN_JUMP_MICROS / fasterMicros));
  }

  /** Returns whether a switch lies between {@code index - 1} and {@code index}. */
  static boolean isSwitch(TimeCurve curve, int index) {
    int fromBytes = curve.bytes[index - 1];
    int toBytes = curve.bytes[index];
    if (toBytes - fromBytes
        > (curve.bytes[curve.bytes.length - 1] - curve.bytes[0]) * MAX_GAP_FRACTION) {
      return false;
    }
    boolean rises = curve.lowMicros[index] > curve.highMicros[index - 1];
    boolean falls = curve.highMicros[index] < curve.lowMicros[index - 1];
    Trend left = Trend.createLeft(curve, index - 1);
    Trend right = Trend.createRight(curve, index);
    Trend slower = rises ? right : left;
    Trend faster = rises ? left : right;
    double ratio = computeMinRatio(curve.micros[rises ? index - 1 : index]);
    // Trends that differ at only one end of the gap may meet inside it, without a jump.
    return (rises || falls)
        && slower.exceeds(faster, ratio, fromBytes)
        && slower.exceeds(faster, ratio, toBytes);
  }
}
