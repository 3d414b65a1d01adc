package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Log;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A JVM that reaches MPI only through Open MPI's Java bindings. */
final class BindingsPlatform extends Platform {
  private final String limitation;
  private Libc.@Nullable Invoker invoker;

  /** The allocation behind each aligned slice. */
  private final Map<ByteBuffer, ByteBuffer> allocations =
      Collections.synchronizedMap(new IdentityHashMap<>());

  BindingsPlatform(String limitation) {
    this.limitation = limitation;
  }

  @Override
  String getLimitation() {
    return limitation;
  }

  @Override
  ByteBuffer allocate(int bytes) {
    ByteBuffer allocation = ByteBuffer.allocateDirect(bytes + PAGE_BYTES);
    ByteBuffer aligned =
        allocation.slice(PAGE_BYTES - allocation.alignmentOffset(0, PAGE_BYTES), bytes);
    allocations.put(aligned, allocation);
    return aligned;
  }

  // Otherwise the memory stays until a collection, which a quiet application may not have for days.
  @Override
  void free(ByteBuffer buffer) {
    ByteBuffer allocation = allocations.remove(buffer);
    try {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), allocation);
    } catch (ReflectiveOperationException e) {
      Log.LOG.debug("a buffer is left to the garbage collector", e);
    }
  }

  @Override
  Library load(Optional<String> library) {
    throw createUnsupportedError();
  }

  @Override
  Channel wrapHandle(long handle, boolean fortran) {
    throw createUnsupportedError();
  }

  private ProbeException createUnsupportedError() {
    return new ProbeException(ProbeException.Kind.BAD_INPUT, limitation);
  }

  @Override
  synchronized Libc.Invoker getInvoker() {
    try {
      if (invoker == null) {
        invoker = new JnaInvoker();
      }
      return invoker;
    } catch (LinkageError e) {
      throw new ProbeException(ProbeException.Kind.FAILED, "JNA cannot be loaded: " + e, e);
    }
  }
}
