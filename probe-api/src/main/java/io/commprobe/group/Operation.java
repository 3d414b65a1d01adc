package io.commprobe.group;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Checks;

/**
 * One alternative of the application's own code, to be timed on all ranks.
 *
 * @param name identifies it in the result
 * @param setup runs untimed before each repetition, such as the solver's computation
 * @param action runs timed, after a barrier
 */
public record Operation(String name, Callback setup, Callback action) {
  /** Application code, which may throw a checked exception such as {@code MPIException}. */
  @FunctionalInterface
  public interface Callback extends Runnable {
    /** Runs the code once. */
    void call() throws Exception;

    /** Runs the code once, and wraps a checked exception in a {@link ProbeException}. */
    @Override
    @SuppressWarnings("FunctionalInterfaceMethodChanged") // it only wraps checked exceptions
    default void run() {
      try {
        call();
      } catch (RuntimeException unchecked) {
        throw unchecked;
      } catch (Exception checked) {
        throw new ProbeException(ProbeException.Kind.FAILED, checked.toString(), checked);
      }
    }
  }

  /** Checks that every part is set and that the name is not blank. */
  public Operation {
    if (Checks.requireNonNull("the operation's name", name).isBlank()) {
      throw Checks.createBadInput("the operation's name", "non-blank", "\"" + name + "\"");
    }
    Checks.requireNonNull("setup", setup);
    Checks.requireNonNull("action", action);
  }

  /** Returns an operation with no setup. */
  public static Operation of(String name, Callback action) {
    return new Operation(name, () -> {}, action);
  }

  /** Returns an operation with an untimed setup and a timed action. */
  public static Operation of(String name, Callback setup, Callback action) {
    return new Operation(name, setup, action);
  }

  /** Returns an operation whose setup and action are existing {@link Runnable}s. */
  @SuppressWarnings("FunctionalInterfaceClash") // a lambda selects Callback, the subtype
  public static Operation of(String name, Runnable setup, Runnable action) {
    return new Operation(
        name,
        Checks.requireNonNull("setup", setup)::run,
        Checks.requireNonNull("action", action)::run);
  }
}
