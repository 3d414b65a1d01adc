package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.group.BufferKind;
import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Opens collective contexts, each on a new duplicate of a probe's communicator. An incomplete
 * collective therefore never matches a later one, or the reduction that closes the probe.
 */
final class MpiCollectives {
  /** Set once this JVM is known to call MPI through a binding. */
  private static volatile @Nullable Consumer<BufferKind> bindingOverhead;

  private final Channel parent;
  private final UnaryOperator<ProbeException> markBroken;

  /** MPI cannot cancel a duplication, so one that timed out is resumed by the next attempt. */
  private Channel.@Nullable Duplicate pending;

  /** {@code markBroken} is told of each MPI error, after which no buffer may be freed. */
  MpiCollectives(Channel parent, UnaryOperator<ProbeException> markBroken) {
    this.parent = parent;
    this.markBroken = markBroken;
  }

  static void setBindingOverhead(Consumer<BufferKind> overhead) {
    bindingOverhead = overhead;
  }

  Optional<CollectiveContext> openContext(long timeoutNanos) {
    Channel.Duplicate duplicate = pending != null ? pending : parent.startDuplicate();
    pending = duplicate;
    if (!pollUntil(duplicate.ready(), timeoutNanos)) {
      return Optional.empty();
    }
    pending = null;
    duplicate.channel().setErrorsReturn();
    return Optional.of(new Context(duplicate.channel()));
  }

  // It ignores interrupts: other ranks may already count on this one to complete the operation.
  private boolean pollUntil(BooleanSupplier completed, long timeoutNanos) {
    try {
      long start = timeoutNanos == Long.MAX_VALUE ? 0 : System.nanoTime();
      while (!completed.getAsBoolean()) {
        if (timeoutNanos != Long.MAX_VALUE && System.nanoTime() - start >= timeoutNanos) {
          AbandonedOperations.ALL.add(completed);
          return false;
        }
      }
      return true;
    } catch (ProbeException error) {
      throw markBroken.apply(error);
    }
  }

  /** Keeps the memory of incomplete operations reachable, since MPI may still write to it. */
  private static final class AbandonedOperations {
    static final Set<Object> ALL = ConcurrentHashMap.newKeySet();
  }

  private final class Context implements CollectiveContext {
    private final Channel channel;

    Context(Channel channel) {
      this.channel = channel;
    }

    @Override
    public Call prepareCall(
        Collective collective, ByteBuffer sendBuffer, ByteBuffer receiveBuffer, int bytes) {
      return new GuardedCall(channel.bindCollective(collective, sendBuffer, receiveBuffer, bytes));
    }

    @Override
    public boolean warmUpTiming(long timeoutNanos) {
      BackgroundWarmUp.awaitEnd(LoopWarmUp.MAX_NANOS);
      return channel.warmUpCollectives(timeoutNanos);
    }

    @Override
    public void runCallOverhead(BufferKind kind) {
      Consumer<BufferKind> overhead = bindingOverhead;
      if (overhead != null) {
        overhead.accept(kind);
      }
    }

    @Override
    public void close() {
      channel.free();
    }
  }

  private final class GuardedCall implements CollectiveContext.Call, BooleanSupplier {
    private final BoundCollective collective;

    GuardedCall(BoundCollective collective) {
      this.collective = collective;
    }

    @Override
    public void run() {
      try {
        collective.run();
      } catch (ProbeException error) {
        throw markBroken.apply(error);
      }
    }

    @Override
    public void timeRepetitions(long[] nanos, int count) {
      try {
        collective.timeRepetitions(nanos, count);
      } catch (ProbeException error) {
        throw markBroken.apply(error);
      }
    }

    @Override
    public void start() {
      try {
        collective.start();
      } catch (ProbeException error) {
        throw markBroken.apply(error);
      }
    }

    @Override
    public boolean awaitCompletion(long timeoutNanos) {
      return pollUntil(this, timeoutNanos);
    }

    @Override
    public boolean getAsBoolean() {
      return collective.test();
    }
  }
}
