package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Checks;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A JVM that calls libmpi and libc through java.lang.foreign. */
final class ForeignPlatform extends Platform implements Libc.Invoker {
  // An arena would do, but closing a shared one interrupts every thread of the application.
  private final long memalign = NativeCalls.findLibcSymbol("posix_memalign");
  private final long free = NativeCalls.findLibcSymbol("free");
  private @Nullable ForeignLibrary loaded;
  private String loadedName = "";

  ForeignPlatform() {
    if (ValueLayout.ADDRESS.byteSize() != Long.BYTES) {
      throw new UnsupportedOperationException("this JVM has 32-bit pointers");
    }
  }

  @Override
  String getLimitation() {
    return "";
  }

  @Override
  ByteBuffer allocate(int bytes) {
    if ((int) NativeCalls.call(memalign, ForeignLibrary.getResultBuffer(), PAGE_BYTES, bytes)
        != 0) {
      throw new OutOfMemoryError("cannot allocate a buffer of " + bytes + " B");
    }
    return NativeCalls.wrapMemory(ForeignLibrary.getResultBuffer().getLong(0), bytes);
  }

  @Override
  Transfer newIdleTransfer(boolean sends, boolean completes) {
    return ForeignTransfer.createIdle(sends, completes);
  }

  @Override
  void free(ByteBuffer buffer) {
    NativeCalls.call(free, buffer);
  }

  @Override
  synchronized Library load(Optional<String> library) {
    if (loaded == null) {
      loaded = loadInitially(library);
    }
    if (library.isPresent()
        && !library.get().equals(loadedName)
        && !NativeCalls.isOpen(library.get(), loaded.handle)) {
      throw Checks.createBadInput(
          "libmpi", loadedName + ", which is already loaded", library.get());
    }
    return loaded;
  }

  private ForeignLibrary loadInitially(Optional<String> library) {
    Optional<String> running = LibraryLocator.findLoadedLibrary();
    if (running.isEmpty()
        && NativeCalls.findSymbol(NativeCalls.getGlobalScope(), "PMPI_Init") != 0) {
      loadedName = "the MPI library linked into this process";
      return new ForeignLibrary(NativeCalls.open(""), loadedName); // "" is the executable
    }
    if (running.isEmpty()) {
      MpiEnvironment.setDefaults();
    }
    Optional<String> required = running.isPresent() ? running : library;
    return loadFirst(
        required.isPresent() ? List.of(required.get()) : LibraryLocator.listCandidates());
  }

  private ForeignLibrary loadFirst(List<String> candidates) {
    List<String> failures = new ArrayList<>();
    for (String candidate : candidates) {
      long handle = NativeCalls.open(candidate);
      if (handle == 0) {
        String reason = NativeCalls.readLastError();
        failures.add(reason.startsWith(candidate) ? reason : candidate + ": " + reason);
        continue;
      }
      loadedName = candidate;
      return new ForeignLibrary(handle, candidate);
    }
    throw new ProbeException(
        ProbeException.Kind.BAD_INPUT,
        "no libmpi could be loaded; set COMMPROBE_LIBMPI to its path. Tried "
            + String.join("; ", failures));
  }

  @Override
  synchronized Channel wrapHandle(long handle, boolean fortran) {
    return Objects.requireNonNull(loaded).wrapHandle(handle, fortran);
  }

  @Override
  Libc.Invoker getInvoker() {
    return this;
  }

  @Override
  public long findLibcFunction(String name) {
    return NativeCalls.findLibcSymbol(name);
  }

  @Override
  public long callFunction(long address, Object... arguments) {
    return NativeCalls.call(address, arguments);
  }

  @Override
  public String readString(long address) {
    return NativeCalls.readString(address);
  }
}
