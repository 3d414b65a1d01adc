package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.group.BufferKind;
import io.commprobe.group.Collective;
import io.commprobe.group.CollectiveContext;
import io.commprobe.internal.transport.NativeCollectives;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of a probe's private communicator. All ranks commit to a collective before they
 * start it and none abandons it, so a failed call leaves nothing behind and needs no duplicate.
 */
final class MpiCollectives implements NativeCollectives {
  /** Set once this JVM is known to call MPI through a binding. */
  private static volatile @Nullable Consumer<BufferKind> bindingOverhead;

  private final Channel channel;
  private final UnaryOperator<ProbeException> markBroken;

  /** {@code markBroken} is told of each MPI error, after which no buffer may be freed. */
  MpiCollectives(Channel channel, UnaryOperator<ProbeException> markBroken) {
    this.channel = channel;
    this.markBroken = markBroken;
  }

  static void setBindingOverhead(Consumer<BufferKind> overhead) {
    bindingOverhead = overhead;
  }

  Optional<CollectiveContext> openContext(long timeoutNanos) {
    BackgroundWarmUp.awaitEnd(timeoutNanos / 2);
    return Optional.of(this);
  }

  @Override
  public Call prepareCall(
      Collective collective, ByteBuffer sendBuffer, ByteBuffer receiveBuffer, int bytes) {
    return new GuardedCall(channel.bindCollective(collective, sendBuffer, receiveBuffer, bytes));
  }

  @Override
  public Optional<Call> prepareIdleCall() {
    Call idle = channel.bindIdleCollective();
    return idle == null ? Optional.empty() : Optional.of(new GuardedCall(idle));
  }

  @Override
  public void runCallOverhead(BufferKind kind) {
    Consumer<BufferKind> overhead = bindingOverhead;
    if (overhead != null) {
      overhead.accept(kind);
    }
  }

  @Override
  public void close() {}

  private final class GuardedCall implements Call {
    private final Call collective;

    GuardedCall(Call collective) {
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
    public void start() {
      try {
        collective.start();
      } catch (ProbeException error) {
        throw markBroken.apply(error);
      }
    }

    @Override
    public void awaitCompletion() {
      try {
        collective.awaitCompletion();
      } catch (ProbeException error) {
        throw markBroken.apply(error);
      }
    }
  }
}
