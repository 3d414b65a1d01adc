package io.commprobe.internal.group;

import io.commprobe.group.Operation;
import io.commprobe.internal.protocol.CallFailure;
import io.commprobe.internal.transport.Endpoint;
import java.util.List;

/**
 * The application's callbacks. Either one may communicate, so all ranks commit to each: no rank
 * enters a callback after another rank has failed in the one before.
 */
final class OperationsWorkload implements Workload {
  private final GroupCall call;
  private final Endpoint self;
  private final List<Operation> operations;
  private Operation operation;

  OperationsWorkload(GroupCall call, List<Operation> operations) {
    this.call = call;
    this.operations = operations;
    self = call.self;
    operation = operations.get(0);
  }

  @Override
  public String describeSeries(GroupSeries series) {
    return "operation \"" + operations.get(series.variant).name() + "\"";
  }

  @Override
  public void beginBurst(GroupSeries series, Purpose purpose) {
    operation = operations.get(series.variant);
  }

  @Override
  public long timeRepetition() {
    call.commitAllRanks();
    runCallback(operation.setup(), "setup");
    call.commitAllRanks();
    long start = call.alignStart();
    runCallback(operation.action(), "action");
    return self.readClock() - start;
  }

  private void runCallback(Operation.Callback callback, String part) {
    try {
      callback.call();
    } catch (Exception | Error thrown) {
      if (thrown instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw CallFailure.of(
          thrown, self, "in the " + part + " of operation \"" + operation.name() + "\"");
    }
  }
}
