package io.commprobe;

import java.time.Duration;

/**
 * How far a sweep or a link test has come.
 *
 * @param done the sizes or rounds that are finished
 * @param total how many there are
 * @param elapsed the time so far
 */
public record Progress(long done, long total, Duration elapsed) {
  /** Returns the time left, if the rest goes at the same pace. */
  public Duration remaining() {
    return done == 0 ? Duration.ZERO : elapsed.dividedBy(done).multipliedBy(total - done);
  }
}
