package io.commprobe.report;

import io.commprobe.Result;
import io.commprobe.internal.stats.OrderStatistics;
import io.commprobe.report.Comparison.Change;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Associates the times of a result with the corresponding times of its baselines. */
interface Matching {
  /** How a time summarizes its samples, in ascending order of the value that this gives. */
  enum Statistic {
    MINIMUM,
    MEDIAN,
    MEAN
  }

  /** What a message travelled through. */
  enum Medium {
    ONE_HOST,
    NETWORK,
    SIMULATOR;

    static Medium of(Result result, boolean sameHost) {
      boolean simulated = result.conditions().path().equals("simulated");
      return simulated ? SIMULATOR : sameHost ? ONE_HOST : NETWORK;
    }
  }

  /** A time and the relative half-width of its interval, which is 0 if unknown. */
  record Time(double micros, double error, Statistic statistic) {}

  /**
   * One quantity in the current result and in each baseline that has it.
   *
   * @param subject formats the subject, which most of millions of values never need
   */
  record Value(
      Supplier<String> subject, String metric, List<Time> baselines, Time current, Medium medium) {
    /** Returns the median over the baselines. */
    double computeBaselineMicros() {
      return baselines.size() == 1
          ? baselines.get(0).micros()
          : OrderStatistics.computeMedian(baselines.stream().mapToDouble(Time::micros).toArray());
    }

    /** Returns the logarithm of the current time over the baseline time. */
    double computeLogRatio() {
      return Math.log(current.micros() / computeBaselineMicros());
    }

    boolean mixesStatistics() {
      for (Time baseline : baselines) {
        if (baseline.statistic() != current.statistic()) {
          return true;
        }
      }
      return false;
    }
  }

  /**
   * Values that are evaluated together.
   *
   * @param sizes the ascending message size of each value; empty if the values are independent
   * @param faults the faults that appeared or disappeared among them
   * @param omittedCount the number of further values that are too close to a baseline to be listed
   */
  record Series(List<Value> values, List<Integer> sizes, List<Change> faults, int omittedCount) {}

  /**
   * Returns the series, which may be computed again for each call.
   *
   * @param minRatio an independent value may be omitted if it is within this factor of a baseline
   */
  Stream<Series> streamSeries(double minRatio);

  /** Returns notes on what could not be matched. Every series must have been computed. */
  List<String> createNotes();
}
