package io.commprobe.internal.pair;

import io.commprobe.IncompleteSweepException;
import io.commprobe.ProbeException;
import io.commprobe.Progress;
import io.commprobe.SweepResult;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Receives, on the leader, the progress of one call and what it had measured if it fails. */
final class SweepObserver {
  static final Consumer<Progress> NO_LISTENER = progress -> {};

  final Consumer<Progress> listener;
  private @Nullable SweepResult partialResult;

  SweepObserver(Consumer<Progress> listener) {
    this.listener = listener;
  }

  void setPartialResult(SweepResult value) {
    partialResult = value;
  }

  /** Returns a timeout with the partial result attached, and any other failure unchanged. */
  ProbeException attachPartialResult(ProbeException failure) {
    return partialResult != null && failure.kind() == ProbeException.Kind.TIMEOUT
        ? new IncompleteSweepException(failure, partialResult)
        : failure;
  }
}
