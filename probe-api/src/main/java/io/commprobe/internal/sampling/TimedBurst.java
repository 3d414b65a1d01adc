package io.commprobe.internal.sampling;

/**
 * A burst as the leader times it.
 *
 * @param leadInBatches untimed batches, which fill the caches and give the follower time to start
 * @param batchCount the timed batches
 * @param repetitions the repetitions of each batch
 * @param trailingRepetitions untimed ones at the end, since the follower's last reply is slower
 */
record TimedBurst(
    SampleSeries series,
    int leadInBatches,
    int batchCount,
    int repetitions,
    int trailingRepetitions) {
  Burst toBurst() {
    int total = (leadInBatches + batchCount) * repetitions + trailingRepetitions;
    return new Burst(series.pattern, series.bytes, series.getWindow(), total);
  }
}
