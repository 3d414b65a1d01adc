package io.commprobe.monitor;

/**
 * The parts of a typical recent step of the application, from the times that the ranks pass to
 * {@link LinkMonitor#step(long)}. The monitor's own time is in none of them.
 *
 * @param computeMicros the mean computation of the ranks
 * @param waitMicros the time by which the slowest rank of a step exceeds that mean
 * @param communicationMicros the rest of the step
 */
public record StepTimes(double computeMicros, double waitMicros, double communicationMicros) {
  /** Returns the length of the step. */
  public double totalMicros() {
    return computeMicros + waitMicros + communicationMicros;
  }
}
