package io.commprobe.mpi.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** Calls into the C library on any supported JVM. Throws a ProbeException if none is possible. */
final class Libc {
  private static final int STRUCT_BYTES = 256; // above both struct sigaction and Dl_info
  private static final int LINUX_RTLD_NOW_NOLOAD = 0x6;

  /** A mechanism for calling C functions whose arguments are integers and pointers. */
  interface Invoker {
    long findLibcFunction(String name);

    /** Calls a function. Arguments are numbers, strings and direct buffers. */
    long callFunction(long address, Object... arguments);

    String readString(long address);
  }

  private Libc() {}

  static long call(String function, Object... arguments) {
    Invoker invoker = Platform.CURRENT.getInvoker();
    return invoker.callFunction(invoker.findLibcFunction(function), arguments);
  }

  static ByteBuffer allocateStruct() {
    return ByteBuffer.allocateDirect(STRUCT_BYTES).order(ByteOrder.nativeOrder());
  }

  /** Returns the address of a symbol in a loaded library or its dependencies, or 0. */
  static long findSymbol(String libraryFile, String name) {
    long handle = call("dlopen", libraryFile, LINUX_RTLD_NOW_NOLOAD);
    if (handle == 0) {
      return 0;
    }
    long address = call("dlsym", handle, name);
    call("dlclose", handle);
    return address;
  }

  /** Returns the file that contains an address. */
  static Optional<String> findFile(long address) {
    ByteBuffer info = allocateStruct(); // the file name is the first field of Dl_info
    return address != 0 && (int) call("dladdr", address, info) != 0
        ? Optional.of(Platform.CURRENT.getInvoker().readString(info.getLong(0)))
        : Optional.empty();
  }
}
