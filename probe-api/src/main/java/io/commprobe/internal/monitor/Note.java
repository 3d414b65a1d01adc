package io.commprobe.internal.monitor;

import io.commprobe.internal.protocol.Rendezvous;
import io.commprobe.internal.util.Longs;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a rank tells its neighbours when they do not meet in a call.
 *
 * @param elapsedNanos the monitor's age when the note was sent
 * @param delayNanos the longest delay of any rank by the monitor that the sender knows of
 * @param faults from {@link SharedState#encodeFaults}, or empty if they did not fit
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Note(long elapsedNanos, long delayNanos, @Nullable ComputeProfile profile, long[] faults) {
  static Note decode(long[] values) {
    int end = 3 + (int) values[2];
    return new Note(
        values[0],
        values[1],
        end == 3 ? null : ComputeProfile.decode(Arrays.copyOfRange(values, 3, end)),
        Arrays.copyOfRange(values, end, values.length));
  }

  long[] encode() {
    long[] values = profile == null ? new long[0] : profile.encode();
    long[] head = Longs.concat(new long[] {elapsedNanos, delayNanos, values.length}, values);
    return head.length + faults.length <= Rendezvous.MAX_NOTE_LENGTH
        ? Longs.concat(head, faults)
        : head;
  }
}
