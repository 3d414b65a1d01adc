package io.commprobe.group;

import io.commprobe.Progress;
import io.commprobe.internal.util.Checks;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The sizes and conditions of a collective or exchange measurement. All ranks must use the same
 * options, apart from the listener. Start from {@link #builder()}.
 *
 * @param sizes the message sizes in ascending order; empty for the powers of two from 8 B to 4 MiB
 * @param bufferKind where the application keeps its messages
 * @param workingSetBytes the memory that the application touches between two calls
 * @param overlap whether a collective's non-blocking form is measured too
 * @param progress called on rank 0, between timings
 */
public record GroupOptions(
    List<Integer> sizes,
    BufferKind bufferKind,
    long workingSetBytes,
    boolean overlap,
    Consumer<Progress> progress) {

  private static final int MAX_SIZE_COUNT = 10_000;

  /** Checks every setting, sorts the sizes and drops repeated ones. */
  public GroupOptions {
    Checks.requireNonNull("sizes", sizes);
    Checks.requireBetween("the number of sizes", 0, MAX_SIZE_COUNT, sizes.size());
    for (int bytes : sizes) {
      Checks.requireMessageSize(bytes);
    }
    sizes = List.copyOf(new TreeSet<>(sizes));
    Checks.requireNonNull("bufferKind", bufferKind);
    if (workingSetBytes < 0) {
      throw Checks.createBadInput("workingSetBytes", "at least 0", workingSetBytes);
    }
    Checks.requireNonNull("progress", progress);
  }

  /** Returns the defaults: 8 B to 4 MiB, direct buffers, no working set, blocking calls only. */
  public static GroupOptions defaults() {
    return builder().build();
  }

  /** Returns a builder that holds the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** A class, because linking a lambda would add milliseconds to a JVM's first measurement. */
  private enum NoListener implements Consumer<Progress> {
    INSTANCE;

    @Override
    public void accept(Progress progress) {}
  }

  /** Builds {@link GroupOptions}. */
  public static final class Builder {
    private List<Integer> sizes = List.of();
    private BufferKind bufferKind = BufferKind.DIRECT;
    private long workingSetBytes;
    private boolean overlap;
    private Consumer<Progress> progress = NoListener.INSTANCE;

    private Builder() {}

    /** Sets 1 to 10,000 message sizes, in any order. An exchange sends one to each neighbour. */
    public Builder sizes(long... bytes) {
      Checks.requireNonNull("sizes", bytes);
      Checks.requireBetween("the number of sizes", 1, MAX_SIZE_COUNT, bytes.length);
      List<Integer> checked = new ArrayList<>();
      for (long size : bytes) {
        checked.add(Checks.requireMessageSize(size));
      }
      sizes = checked;
      return this;
    }

    /** Sets where the application keeps its messages. */
    public Builder bufferKind(BufferKind value) {
      bufferKind = value;
      return this;
    }

    /** Sets how much memory is touched between repetitions, which makes the caches that cold. */
    public Builder workingSetBytes(long value) {
      workingSetBytes = value;
      return this;
    }

    /** Also measures a collective's non-blocking form, and its overlap with computation. */
    public Builder overlap(boolean value) {
      overlap = value;
      return this;
    }

    /** Sets a listener that rank 0 calls between timings. */
    public Builder onProgress(Consumer<Progress> listener) {
      progress = listener;
      return this;
    }

    /** Returns the options, or throws {@code ProbeException} if a setting is out of bounds. */
    public GroupOptions build() {
      return new GroupOptions(sizes, bufferKind, workingSetBytes, overlap, progress);
    }
  }
}
