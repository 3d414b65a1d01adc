package io.commprobe.internal.group;

import io.commprobe.ProbeException;
import io.commprobe.Progress;
import io.commprobe.group.Collective;
import io.commprobe.group.GroupOptions;
import io.commprobe.group.GroupResult;
import io.commprobe.group.Operation;
import io.commprobe.group.OperationsResult;
import io.commprobe.internal.protocol.CallGuard;
import io.commprobe.internal.protocol.CollectiveCall;
import io.commprobe.internal.protocol.ControlPlane;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Formats;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs one probe's group measurements: the handshake, the choice of tags, and failure handling. */
public final class GroupRunner {
  private static final int LAST_TAG = 32_767;
  private static final int MAX_LIST_CHARACTERS = 100;

  private final Endpoint self;
  private final ControlPlane control;
  private final CallGuard guard;
  private final SlotList slots;

  /** The lowest tag on which this rank knows of no unmatched message. */
  private int unusedTag = GroupCall.VALUE_TAG + 1;

  private long sequence;

  /** Creates the runner of an endpoint. */
  public GroupRunner(Endpoint self, ControlPlane control, CallGuard guard) {
    this.self = self;
    this.control = control;
    this.guard = guard;
    slots = new SlotList(self.buffers);
  }

  /** Implements {@code Probe.measureCollective}. */
  public GroupResult measureCollective(Collective collective, GroupOptions options) {
    return runCall(
        () ->
            Formats.formatConstant(Checks.requireNonNull("collective", collective))
                + describeOptions(options),
        measurer -> measurer.measureCollective(collective, options));
  }

  /** Implements {@code Probe.measureExchange}. */
  public GroupResult measureExchange(List<Integer> neighbours, GroupOptions options) {
    return runCall(
        () -> "exchange" + describeOptions(options),
        measurer -> measurer.measureExchange(neighbours, options));
  }

  /** Implements {@code Probe.measureOperations}. */
  public OperationsResult measureOperations(
      List<Operation> operations, Consumer<Progress> listener) {
    return runCall(
        () -> "operations " + abbreviateList(GroupLimits.checkOperations(operations)),
        measurer -> measurer.measureOperations(List.copyOf(operations), listener));
  }

  private static String describeOptions(GroupOptions options) {
    Checks.requireNonNull("options", options);
    return (options.sizes().isEmpty()
            ? " of the default sizes"
            : " of sizes " + abbreviateList(options.sizes()))
        + (" with bufferKind " + options.bufferKind())
        + (", workingSetBytes " + options.workingSetBytes())
        + (options.overlap() ? ", overlap" : "");
  }

  private static String abbreviateList(List<?> values) {
    String text = values.toString();
    return text.length() <= MAX_LIST_CHARACTERS
        ? text
        : text.substring(0, MAX_LIST_CHARACTERS)
            + "...] (digest "
            + Integer.toHexString(text.hashCode())
            + ")";
  }

  /** Lends a meter to a call that all ranks have joined. They all call this. */
  public <T> T runWithCongestionMeter(
      CollectiveCall collectiveCall, Function<CongestionMeter, T> body) {
    GroupLimits.checkOptions(self, GroupOptions.defaults());
    try {
      GroupCall call = beginCall(collectiveCall);
      unusedTag = call.dataTag + 1; // a failure may leave messages of the load behind
      T result = body.apply(new CongestionMeter(call));
      unusedTag = call.dataTag;
      return result;
    } finally {
      slots.releaseAll();
    }
  }

  private GroupCall beginCall(CollectiveCall collectiveCall) {
    long[] agreed = collectiveCall.max(unusedTag, sequence);
    if (agreed[0] > LAST_TAG) {
      throw new ProbeException(
          ProbeException.Kind.BROKEN, "every tag for group measurements has unmatched messages");
    }
    return new GroupCall(self, collectiveCall, slots, (int) agreed[0], agreed[1]);
  }

  /** Takes the text by which ranks check that they make the same call; it may throw bad input. */
  private <T> T runCall(Supplier<String> describer, Function<GroupMeasurer, T> body) {
    String description;
    try {
      description = control.appendSettings(describer.get());
    } catch (ProbeException invalid) {
      throw guard.rejectCall(invalid);
    }
    return guard.runCall(
        () -> control.runCollectiveCall(description, call -> runBody(beginCall(call), body)));
  }

  private <T> T runBody(GroupCall call, Function<GroupMeasurer, T> body) {
    try {
      return body.apply(new GroupMeasurer(call));
    } catch (RuntimeException | Error thrown) {
      throw call.resolveFailure(thrown);
    } finally {
      unusedTag = call.dataTag + (call.mayHaveUnmatchedMessages() ? 1 : 0);
      sequence = call.channel.getSequence();
      call.closeContext();
      slots.releaseAll();
    }
  }
}
