package io.commprobe;

/**
 * The timeout of a sweep that had already timed some sizes. It is thrown on the lower rank of the
 * pair, which holds the samples. The other ranks get a plain {@link ProbeException}.
 */
public final class IncompleteSweepException extends ProbeException {
  private static final long serialVersionUID = 1L;

  private final transient SweepResult partialResult;

  /** Creates an exception with the kind, message and cause of {@code failure}. */
  public IncompleteSweepException(ProbeException failure, SweepResult partialResult) {
    super(failure.kind(), String.valueOf(failure.getMessage()), failure.getCause());
    this.partialResult = partialResult;
  }

  /** Returns the sizes that were timed. {@link SweepResult#unreachedBytes()} lists the others. */
  public SweepResult getPartialResult() {
    return partialResult;
  }
}
