package io.commprobe.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.commprobe.Communicator;
import io.commprobe.Probe;
import io.commprobe.group.GroupMeasurement;
import io.commprobe.group.GroupResult;
import io.commprobe.links.LinkReport;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Two ways for an application to test with Mockito: stub the probe, or mock the transport under it.
 */
class MockedApplicationTest {
  private byte[] lastSent = {};
  private long clockNanos;

  @Test
  void stubTheProbe() {
    Probe probe = mock(Probe.class, RETURNS_DEEP_STUBS);
    when(probe.size()).thenReturn(2);
    when(probe.links().getStatus()).thenReturn(LinkReport.Status.HEALTHY);
    when(probe.measureExchange(eq(List.of(1)), any()))
        .thenReturn(
            GroupResult.ofExchange(
                1, List.of(GroupMeasurement.of(0, 8), GroupMeasurement.of(1_000_000, 108))));

    assertThat(HaloPlan.choosePlan(probe, 100, 4096, 100).depth()).isEqualTo(4);
  }

  /** The lower rank leads and its peer only echoes, so an echo and a clock are a whole peer. */
  @Test
  void mockTheTransport() {
    Communicator comm = mock(Communicator.class);
    when(comm.size()).thenReturn(2);
    when(comm.nanoTime()).thenAnswer(call -> clockNanos);
    when(comm.send(any(), eq(1), anyInt(), anyLong()))
        .thenAnswer(
            call -> {
              ByteBuffer message = call.getArgument(0);
              lastSent = new byte[message.limit()];
              message.get(0, lastSent);
              return true;
            });
    when(comm.receive(any(), eq(1), anyInt(), anyLong()))
        .thenAnswer(
            call -> {
              call.<ByteBuffer>getArgument(0).put(0, lastSent);
              clockNanos += 2 * (3000 + lastSent.length); // 3 us and 1 GB/s each way
              return true;
            });

    try (Probe probe = Probe.over(comm)) {
      assertThat(probe.with(1).measure(2000).oneWayMicros()).isCloseTo(5, within(1e-9));
    }
    verify(comm).close();
  }
}
