package io.commprobe.mpi.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * Calls C functions whose arguments are integers and pointers.
 *
 * <p>On 64-bit Unix each such argument has a register or slot of its own, and spare arguments are
 * ignored. So one signature serves every function and every MPI ABI, and only one call stub has to
 * be made. No call is linked as critical: even a test may copy a large message, which would stall
 * the application's garbage collections, or run one of its callbacks.
 */
@SuppressWarnings("restricted")
final class NativeCalls {
  /** MPI_Igather has this many. */
  static final int ARGUMENT_COUNT = 9;

  private static final boolean MAC = System.getProperty("os.name").startsWith("Mac");
  private static final int RTLD_NOW_GLOBAL = MAC ? 0xa : 0x102;
  private static final int RTLD_NOW_NOLOAD = MAC ? 0x12 : 0x6;

  private static final MethodHandle ANY =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                  JAVA_LONG, JAVA_LONG, JAVA_LONG));

  /**
   * Not final, so that the JIT compiles the call once instead of inlining it into every caller.
   * Each inlined copy takes tens of milliseconds to compile, on the core that is being timed.
   */
  @SuppressWarnings("FieldCanBeFinal")
  private static MethodHandle outOfLine = ANY;

  private static final long DLOPEN = findLibcSymbol("dlopen");
  private static final long DLSYM = findLibcSymbol("dlsym");
  private static final long DLERROR = findLibcSymbol("dlerror");

  private NativeCalls() {}

  static long findLibcSymbol(String name) {
    return Linker.nativeLinker().defaultLookup().find(name).orElseThrow().address();
  }

  /** Calls a function. Arguments are numbers, strings and direct buffers. */
  static long call(long function, Object... arguments) {
    Object[] held = arguments.clone();
    long[] a = new long[ARGUMENT_COUNT];
    for (int i = 0; i < held.length; i++) {
      if (held[i] instanceof String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        held[i] = allocate(bytes.length + 1).put(0, bytes);
      }
      a[i] =
          held[i] instanceof ByteBuffer buffer
              ? getAddress(buffer)
              : ((Number) held[i]).longValue();
    }
    try {
      return invoke(MemorySegment.ofAddress(function), a);
    } finally {
      Reference.reachabilityFence(held);
    }
  }

  /** As {@link #invoke}, but inlined by the JIT. For the timed loop only. */
  static long invokeInlined(
      MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
    try {
      return (long) ANY.invokeExact(function, a, b, c, d, e, f, g, 0L, 0L);
    } catch (Throwable thrown) {
      throw Platform.convertToUnchecked(thrown);
    }
  }

  /** Calls a function without allocating. */
  static long invoke(
      MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
    try {
      return (long) outOfLine.invokeExact(function, a, b, c, d, e, f, g, 0L, 0L);
    } catch (Throwable thrown) {
      throw Platform.convertToUnchecked(thrown);
    }
  }

  /** Calls a function with {@link #ARGUMENT_COUNT} arguments, without allocating. */
  static long invoke(MemorySegment function, long[] a) {
    try {
      return (long)
          outOfLine.invokeExact(function, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]);
    } catch (Throwable thrown) {
      throw Platform.convertToUnchecked(thrown);
    }
  }

  /** Returns a library's handle, or 0. Open MPI's plug-ins need its symbols to be global. */
  static long open(String library) {
    return call(DLOPEN, library, RTLD_NOW_GLOBAL);
  }

  /** Returns whether a name stands for a library that is open, without loading anything. */
  static boolean isOpen(String library, long handle) {
    return call(DLOPEN, library, RTLD_NOW_NOLOAD) == handle;
  }

  /** Returns the handle under which all global symbols are found. */
  static long getGlobalScope() {
    return MAC ? -2 : 0;
  }

  static String readLastError() {
    return readString(call(DLERROR));
  }

  /** Returns a symbol's address, or 0. */
  static long findSymbol(long library, String name) {
    return call(DLSYM, library, name);
  }

  /** Returns zeroed memory that lives as long as the buffer is reachable. */
  static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  static long getAddress(ByteBuffer buffer) {
    return MemorySegment.ofBuffer(buffer).address() - buffer.position();
  }

  static ByteBuffer wrapMemory(long address, int bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes).asByteBuffer();
  }

  static String readString(long address) {
    return address == 0
        ? ""
        : MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
  }

  static String readString(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.capacity()];
    buffer.get(0, bytes);
    String text = new String(bytes, StandardCharsets.UTF_8);
    return text.substring(0, (text + '\0').indexOf('\0'));
  }
}
