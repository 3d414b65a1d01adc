package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.ProbeException.Kind;
import io.commprobe.internal.util.Checks;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** A libmpi of any ABI, called through java.lang.foreign. */
final class ForeignLibrary implements Library {
  private static final ThreadLocal<ByteBuffer> RESULT_BUFFER =
      ThreadLocal.withInitial(() -> NativeCalls.allocate(8));

  final long handle;
  final Abi abi;
  private final String version;
  private final Map<String, Long> symbols = new ConcurrentHashMap<>();

  ForeignLibrary(long handle, String file) {
    this.handle = handle;
    if (NativeCalls.findSymbol(handle, "MPI_Get_library_version") == 0) {
      throw new ProbeException(Kind.BAD_INPUT, file + ": not a library of MPI 3 or later");
    }
    String text = queryString("MPI_Get_library_version");
    boolean standard = queryAbiMajor() >= 1;
    if (standard) {
      abi = Abi.STANDARD;
    } else if (file.substring(file.lastIndexOf('/') + 1).startsWith("libmpi_abi")) {
      throw new ProbeException(Kind.BAD_INPUT, file + ": a draft of the standard ABI, not MPI 5's");
    } else if (NativeCalls.findSymbol(handle, "ompi_mpi_comm_world") != 0) {
      abi = Abi.openMpi(this::findGlobalSymbol);
    } else if (Pattern.compile("MPICH|MVAPICH|Intel\\(R\\) MPI").matcher(text).find()) {
      abi = Abi.MPICH;
    } else {
      throw new ProbeException(
          Kind.BAD_INPUT, file + ": unknown ABI of " + Library.shortenVersion(text));
    }
    version = Library.shortenVersion(text) + (standard ? " (standard ABI)" : "");
  }

  // Libraries with their own ABI have this function too, and return -1.
  private int queryAbiMajor() {
    return NativeCalls.findSymbol(handle, "MPI_Abi_get_version") == 0
        ? -1
        : queryInt("MPI_Abi_get_version", NativeCalls.allocate(4));
  }

  // A C program that embeds the JVM has its own copies of Open MPI's objects, and those count.
  private long findGlobalSymbol(String name) {
    long address = NativeCalls.findSymbol(NativeCalls.getGlobalScope(), name);
    return address != 0 ? address : findSymbol(name);
  }

  long findSymbol(String name) {
    Long cached = symbols.get(name);
    long address = cached != null ? cached : NativeCalls.findSymbol(handle, name);
    if (address == 0) {
      throw new ProbeException(Kind.BAD_INPUT, "this libmpi has no " + name);
    }
    symbols.put(name, address);
    return address;
  }

  void call(String function, Object... arguments) {
    check(function, NativeCalls.call(findSymbol(function), arguments));
  }

  void check(String function, long result) {
    if ((int) result != 0) {
      throw createFailure(function, (int) result);
    }
  }

  private ProbeException createFailure(String function, int code) {
    ByteBuffer text = NativeCalls.allocate(Abi.STRING_BYTES);
    NativeCalls.call(findSymbol("MPI_Error_string"), code, text, NativeCalls.allocate(4));
    return new ProbeException(Kind.BROKEN, function + " failed: " + NativeCalls.readString(text));
  }

  /** Returns memory for an int that a function writes, valid until this thread's next use of it. */
  static ByteBuffer getResultBuffer() {
    return RESULT_BUFFER.get();
  }

  /** Calls a function whose first argument is the int to return. */
  private int queryInt(String function, Object second) {
    call(function, getResultBuffer(), second);
    return getResultBuffer().getInt(0);
  }

  private String queryString(String function) {
    ByteBuffer text = NativeCalls.allocate(Abi.STRING_BYTES);
    call(function, text, getResultBuffer());
    return NativeCalls.readString(text);
  }

  Channel wrapHandle(long handleValue, boolean fortran) {
    Session.checkNotFinalized(this);
    if (!isInitialized() && !isSessionHandle(handleValue, fortran)) {
      throw Library.createNotInitializedError();
    }
    long comm = handleValue;
    if (fortran && !abi.fromFortran().isEmpty()) {
      comm = NativeCalls.call(findSymbol(abi.fromFortran()), handleValue);
    }
    if (comm == 0 || comm == abi.commNull()) {
      throw Checks.createBadInput(
          "the communicator", "one that this rank is in", "MPI_COMM_NULL or unknown");
    }
    return new ForeignChannel(this, comm);
  }

  /** Without MPI_Init, only an MPI Session can have produced a handle that is not predefined. */
  private boolean isSessionHandle(long comm, boolean fortran) {
    boolean predefined =
        comm == abi.commWorld()
            || comm == abi.commSelf()
            || comm == abi.commNull()
            || comm == 0
            || (fortran && comm > 0 && comm <= 2); // Open MPI's Fortran self and null
    return !predefined && NativeCalls.findSymbol(handle, "MPI_Session_init") != 0;
  }

  @Override
  public String getPath() {
    return "foreign";
  }

  @Override
  public String getVersion() {
    return version;
  }

  @Override
  public boolean isInitialized() {
    return queryInt("MPI_Initialized", 0) != 0;
  }

  @Override
  public boolean isFinalized() {
    return queryInt("MPI_Finalized", 0) != 0;
  }

  @Override
  public void initializeMpi() {
    call("MPI_Init", 0, 0);
  }

  @Override
  public void finalizeMpi() {
    call("MPI_Finalize");
  }

  @Override
  public void abortJob(int status) {
    call("MPI_Abort", abi.commWorld(), status);
  }

  @Override
  public ThreadLevel getThreadLevel() {
    return ThreadLevel.of(queryInt("MPI_Query_thread", 0), abi.threadSerialized());
  }

  @Override
  public boolean isMainThread() {
    return queryInt("MPI_Is_thread_main", 0) != 0;
  }

  @Override
  public String getProcessorName() {
    return queryString("MPI_Get_processor_name");
  }

  @Override
  public int getNullPeer() {
    return abi.procNull();
  }

  @Override
  public Channel getWorld() {
    return new ForeignChannel(this, abi.commWorld());
  }
}
