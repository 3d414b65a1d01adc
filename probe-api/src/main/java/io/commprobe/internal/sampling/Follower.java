package io.commprobe.internal.sampling;

import io.commprobe.internal.protocol.ControlConnection;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.Exchange;
import io.commprobe.internal.util.Longs;

/** The side of a pair that replies to the leader's traffic. */
public final class Follower {
  private Follower() {}

  /**
   * Runs passes until the leader ends the traffic, and {@code heartbeat} between them.
   *
   * @param compiled whether this rank's timed loop is compiled
   */
  public static void follow(
      Endpoint self,
      TrafficResources resources,
      ControlConnection connection,
      Runnable heartbeat,
      boolean compiled) {
    TimedLoop loop = new TimedLoop(self, resources, connection, false);
    long collectionBits = 0;
    while (true) {
      long[] fields = Longs.decode(connection.receive());
      Pass pass = Pass.decode(fields);
      fields[Pass.COLLECTIONS] = collectionBits;
      fields[Pass.NOT_COMPILED] = compiled ? 0 : 1;
      if (pass.bursts().isEmpty()) {
        connection.setPhase(Leader.LAST_PHASE);
        fields[Pass.CORE] = self.machine.readCoreId();
        fields[Pass.QUOTA_LIMITED] = loop.wasQuotaLimited() ? 1 : 0;
        connection.post(Longs.encode(fields));
        return;
      }
      heartbeat.run();
      loop.allocateBuffers(pass);
      Exchange exchange = loop.preparePass(pass);
      connection.post(Longs.encode(fields));
      for (int i = 0; i < pass.bursts().size(); i++) {
        exchange = i == 0 ? exchange : loop.prepareBurst(pass, i);
        loop.follow(pass.bursts().get(i), exchange);
        loop.finishBurst(pass, i, exchange);
      }
      collectionBits = loop.finishPass(pass);
    }
  }
}
