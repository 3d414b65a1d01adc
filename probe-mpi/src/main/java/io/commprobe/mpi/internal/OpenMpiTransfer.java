package io.commprobe.mpi.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/**
 * A transfer through Open MPI's Java bindings. It keeps the C handles of its requests in an array
 * and passes that to the bindings' native methods, whose public wrappers allocate on each call.
 */
abstract class OpenMpiTransfer extends Transfer {
  /** Gives the bindings' methods for one request access to any handle. */
  private static final class ReusableRequest extends Request {
    ReusableRequest() {
      super(0);
    }

    static long[] readHandles(Request[] requests) {
      return getHandles(requests);
    }

    ReusableRequest select(long value) {
      handle = value;
      return this;
    }

    long getHandle() {
      return handle;
    }
  }

  /** In a class of their own, since each costs milliseconds and ping-pong does not need them. */
  static final class WindowCalls {
    static final MethodHandle START_ALL =
        findNative(
            Prequest.class, "startAll", true, MethodType.methodType(void.class, long[].class));
    static final MethodHandle TEST_ALL =
        findNative(
            Request.class, "testAll", true, MethodType.methodType(boolean.class, long[].class));

    private WindowCalls() {}
  }

  long[] handles = {};
  private final ReusableRequest request = new ReusableRequest();

  OpenMpiTransfer(boolean sends) {
    super(sends);
  }

  static long[] readHandles(Request[] requests) {
    return ReusableRequest.readHandles(requests);
  }

  static MethodHandle findNative(Class<?> owner, String name, boolean isStatic, MethodType type) {
    try {
      MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
      return isStatic
          ? lookup.findStatic(owner, name, type)
          : lookup.findVirtual(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this mpi.jar is not that of Open MPI 4 or 5", e);
    }
  }

  static RuntimeException convertFailure(Throwable thrown) {
    return thrown instanceof MPIException e
        ? OpenMpiLibrary.createFailure(e)
        : Platform.convertToUnchecked(thrown);
  }

  @Override
  final boolean test() {
    try {
      return messageCount == 1 ? test(0) : (boolean) WindowCalls.TEST_ALL.invokeExact(handles);
    } catch (Throwable thrown) {
      throw convertFailure(thrown);
    }
  }

  @Override
  final boolean test(int index) {
    try {
      boolean done = request.select(handles[index]).test();
      handles[index] = request.getHandle();
      return done;
    } catch (MPIException e) {
      throw convertFailure(e);
    }
  }

  @Override
  final void cancel(int index) {
    try {
      request.select(handles[index]).cancel();
    } catch (MPIException e) {
      throw convertFailure(e);
    }
  }

  // Only receives are cancelled, and the handle of a persistent request does not change.
  @Override
  final State testCancelled(int index) {
    try {
      Status status = request.select(handles[index]).testStatus();
      return status == null ? State.PENDING : status.isCancelled() ? State.CANCELLED : State.DONE;
    } catch (MPIException e) {
      throw convertFailure(e);
    }
  }
}
