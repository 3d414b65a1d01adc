package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.report.Comparison.Change;
import io.commprobe.report.Comparison.Outcome;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Associates the times of a result with the corresponding times of its baselines. */
interface Matching {
  /** A time and the relative half-width of its interval, which is 0 if unknown. */
  record Time(double micros, double error) {}

  /**
   * One quantity in the current result and in each baseline that has it.
   *
   * @param subject formats the subject, which most of millions of values never need
   * @param sameHost whether it was measured between ranks of one host
   */
  record Value(
      Supplier<String> subject,
      String metric,
      List<Time> baselines,
      Time current,
      boolean sameHost) {
    /** Returns the median over the baselines. */
    double computeBaselineMicros() {
      return baselines.size() == 1
          ? baselines.get(0).micros()
          : OrderStatistics.computeMedian(baselines.stream().mapToDouble(Time::micros).toArray());
    }

    /** Returns the logarithm of the current time over the baseline time. */
    double computeLogRatio() {
      return Math.log(current.micros()) - Math.log(computeBaselineMicros());
    }
  }

  /**
   * Values that are evaluated together.
   *
   * @param sizes the ascending message size of each value; empty if the values are independent
   */
  record Series(List<Value> values, List<Integer> sizes) {}

  /** The relative change that is too small to matter. */
  record Threshold(double fraction) {
    /** Returns whether a time is further than this outside the range of its baselines. */
    boolean isExceeded(double micros, double minBaselineMicros, double maxBaselineMicros) {
      return micros / maxBaselineMicros > 1 + fraction || minBaselineMicros / micros > 1 + fraction;
    }
  }

  Stream<Series> streamSeries();

  /**
   * Passes every series to {@code action}. It may omit independent values that are within the
   * threshold, and returns how many it did. Must be called once, before the methods below.
   */
  default long scanSeries(Threshold threshold, Consumer<Series> action) {
    streamSeries().forEachOrdered(action);
    return 0;
  }

  /** Returns the faults that appeared or disappeared. */
  List<Change> getFaults();

  /** Returns notes on what could not be matched. */
  List<String> getNotes();

  static Change createFault(String subject, String description, boolean isNew) {
    Outcome outcome = isNew ? Outcome.REGRESSED : Outcome.IMPROVED;
    return new Change(
        subject, description, OptionalDouble.empty(), OptionalDouble.empty(), 0, outcome);
  }

  static boolean isSimulated(Result result) {
    return result.conditions().path().equals("simulated");
  }
}
