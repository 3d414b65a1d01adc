package io.commprobe.monitor;

import io.commprobe.monitor.LinkEvent.Speed;
import java.time.Duration;

/**
 * One measurement of one link by the monitor. A single sample can be an outlier; a {@link
 * LinkEvent} has been confirmed.
 *
 * @param rankA the lower rank
 * @param rankB the higher rank
 * @param hostA the host of the lower rank
 * @param hostB the host of the higher rank
 * @param now the measured values; both 0 if there was no answer
 * @param baseline the values that the link was compared with; both 0 if there are none
 * @param round the number of rounds that had been measured before this sample
 * @param age the time since the measurement
 * @param pending whether the sample is an outlier that awaits its retest
 */
public record LinkSample(
    int rankA,
    int rankB,
    String hostA,
    String hostB,
    Speed now,
    Speed baseline,
    long round,
    Duration age,
    boolean pending) {}
