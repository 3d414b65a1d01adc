package io.commprobe.mpi.internal;

import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.Checks;
import io.commprobe.mpi.MpiOptions;
import java.time.Duration;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;

/** MPI through Open MPI's Java bindings. */
public final class OpenMpiLibrary implements Library {
  /** A call into the bindings. */
  interface Call<T> {
    T run() throws MPIException;
  }

  /** One that returns nothing. */
  interface Action {
    void run() throws MPIException;
  }

  OpenMpiLibrary() {}

  /** Opens a communicator of the application's, by the fastest path that is allowed. */
  public static Communicator attach(Comm comm, MpiOptions options, Duration timeout) {
    MpiCollectives.setBindingOverhead(new OpenMpiCallOverhead());
    if (Platform.CURRENT.supportsForeignCalls()
        && !options.bindings()
        && LibraryLocator.findLoadedLibrary().isPresent()) {
      return Connector.openHandle(OpenMpiChannel.readHandle(Comm.class, comm), false, timeout);
    }
    Library library = new OpenMpiLibrary();
    if (!library.isInitialized()) {
      throw Library.createNotInitializedError();
    }
    return Connector.openCommunicator(library, () -> wrapCommunicator(comm), timeout);
  }

  private static Channel wrapCommunicator(Comm comm) {
    if (comm.isNull()) {
      throw Checks.createBadInput("the communicator", "one that this rank is in", "MPI_COMM_NULL");
    }
    return new OpenMpiChannel(comm);
  }

  static <T> T get(Call<T> call) {
    try {
      return call.run();
    } catch (MPIException e) {
      throw createFailure(e);
    }
  }

  static void run(Action action) {
    try {
      action.run();
    } catch (MPIException e) {
      throw createFailure(e);
    }
  }

  static ProbeException createFailure(MPIException e) {
    return new ProbeException(ProbeException.Kind.BROKEN, "MPI failed: " + e.getMessage(), e);
  }

  @Override
  public String getPath() {
    return "bindings";
  }

  @Override
  public String getVersion() {
    return Library.shortenVersion(MPI.getLibVersion());
  }

  @Override
  public boolean isInitialized() {
    return get(MPI::isInitialized);
  }

  @Override
  public boolean isFinalized() {
    return get(MPI::isFinalized);
  }

  @Override
  public void initializeMpi() {
    run(() -> MPI.Init(new String[0]));
  }

  @Override
  public void finalizeMpi() {
    run(MPI::Finalize);
  }

  @Override
  public void abortJob(int status) {
    run(() -> MPI.COMM_WORLD.abort(status));
  }

  @Override
  public ThreadLevel getThreadLevel() {
    return ThreadLevel.of(get(MPI::queryThread), MPI.THREAD_SERIALIZED);
  }

  @Override
  public boolean isMainThread() {
    return get(MPI::isThreadMain);
  }

  @Override
  public String getProcessorName() {
    return get(MPI::getProcessorName);
  }

  @Override
  public int getNullPeer() {
    return MPI.PROC_NULL;
  }

  @Override
  public Channel getWorld() {
    MpiCollectives.setBindingOverhead(new OpenMpiCallOverhead());
    return new OpenMpiChannel(MPI.COMM_WORLD);
  }
}
