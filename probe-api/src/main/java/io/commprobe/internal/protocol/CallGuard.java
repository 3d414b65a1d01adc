package io.commprobe.internal.protocol;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.transport.Endpoint;
import io.commprobe.internal.transport.NativeCommunicator;
import io.commprobe.internal.util.Checks;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides which calls may reach the transport: one at a time, on a probe that is usable. */
public final class CallGuard {
  private final Endpoint self;
  private final ControlPlane control;
  private final AtomicBoolean busy = new AtomicBoolean();
  private volatile boolean closed;
  private volatile @Nullable String brokenReason;

  /** Creates the guard of an endpoint. */
  public CallGuard(Endpoint self, ControlPlane control) {
    this.self = self;
    this.control = control;
  }

  /** Notifies the peer of bad input, so that it does not wait, and returns the exception. */
  public ProbeException rejectCall(int peer, ProbeException badInput) {
    return runCall(
        () -> {
          control.connect(peer).reject(CallFailure.of(badInput, self, "on bad input"));
          return badInput;
        });
  }

  /** Notifies all ranks of bad input to a collective call, and returns the exception. */
  public ProbeException rejectCall(ProbeException badInput) {
    return runCall(
        () -> {
          control.rejectCollectiveCall(CallFailure.of(badInput, self, "on bad input"));
          return badInput;
        });
  }

  /** Runs a call that uses the transport. */
  public <T> T runCall(Supplier<T> body) {
    beginCall();
    try {
      checkUsable();
      return translateFailures(body);
    } finally {
      endCall();
    }
  }

  private <T> T translateFailures(Supplier<T> body) {
    try {
      T result = body.get();
      recordOutcome(false);
      return result;
    } catch (RuntimeException | Error thrown) {
      CallFailure failure = CallFailure.of(thrown, self, "while preparing");
      recordOutcome(failure.kind == Kind.TIMEOUT);
      if (failure.kind == Kind.BROKEN) {
        brokenReason = failure.getMessage();
      }
      throw failure.toException();
    } finally {
      self.buffers.trim();
    }
  }

  private void recordOutcome(boolean timedOut) {
    if (self.comm instanceof NativeCommunicator library) {
      library.recordCallOutcome(timedOut);
    }
  }

  /** Returns whether the probe is open and its transport works. */
  public boolean isUsable() {
    return !closed && brokenReason == null;
  }

  /** Throws if the probe is closed or broken. */
  public void checkUsable() {
    if (closed) {
      throw Checks.createBadInput("the probe", "open", "closed");
    }
    if (brokenReason != null) {
      throw new ProbeException(Kind.BROKEN, "this probe is broken, because " + brokenReason);
    }
  }

  private void beginCall() {
    if (closed) {
      checkUsable();
    }
    if (!busy.compareAndSet(false, true)) {
      throw Checks.createBadInput("the number of calls at once on a probe", "1", 2);
    }
    try {
      if (self.comm instanceof NativeCommunicator library) {
        library.enter();
      }
    } catch (RuntimeException rejection) {
      busy.set(false);
      throw rejection;
    }
  }

  private void endCall() {
    if (self.comm instanceof NativeCommunicator library) {
      library.exit();
    }
    busy.set(false);
  }

  /** Notifies the ranks that may wait for this one, and closes the transport. */
  public void close() {
    if (closed) {
      return;
    }
    boolean ended = self.comm instanceof NativeCommunicator library && library.hasEnded();
    if (!ended) {
      beginCall();
    }
    try {
      closed = true;
      if (!ended && brokenReason == null) {
        control.notifyClosed();
      }
      self.buffers.close();
      self.comm.close();
    } finally {
      if (!ended) {
        endCall();
      }
    }
  }
}
