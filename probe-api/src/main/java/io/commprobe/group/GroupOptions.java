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
 */
public final class GroupOptions {
  private static final int MAX_SIZE_COUNT = 10_000;

  private final List<Integer> sizes;
  private final BufferKind bufferKind;
  private final long workingSetBytes;
  private final boolean overlap;
  private final Consumer<Progress> progress;

  private GroupOptions(Builder builder) {
    sizes = List.copyOf(new TreeSet<>(builder.sizes));
    bufferKind = Checks.requireNonNull("bufferKind", builder.bufferKind);
    workingSetBytes = builder.workingSetBytes;
    if (workingSetBytes < 0) {
      throw Checks.createBadInput("workingSetBytes", "at least 0", workingSetBytes);
    }
    overlap = builder.overlap;
    progress = Checks.requireNonNull("progress", builder.progress);
  }

  /**
   * Returns the message sizes in ascending order; empty for the powers of two from 8 B to 4 MiB.
   */
  public List<Integer> sizes() {
    return sizes;
  }

  /** Returns where the application keeps its messages. */
  public BufferKind bufferKind() {
    return bufferKind;
  }

  /** Returns the memory that the application touches between two calls. */
  public long workingSetBytes() {
    return workingSetBytes;
  }

  /** Returns whether a collective's non-blocking form is measured too. */
  public boolean overlap() {
    return overlap;
  }

  /** Returns the listener that rank 0 calls between timings. */
  public Consumer<Progress> progress() {
    return progress;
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
      return new GroupOptions(this);
    }
  }
}
