package io.commprobe.mpi.internal;

import io.commprobe.Communicator;
import io.commprobe.ProbeException;
import io.commprobe.internal.util.Checks;
import io.commprobe.internal.util.Log;
import io.commprobe.mpi.MpiOptions;
import java.io.File;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the path to MPI and opens communicators on it. */
public final class Connector {
  private static final long UNUSED_MPI_TIMEOUT_NANOS = 1_000_000_000;

  /** Whether {@link #startMpiEarly} started MPI, and no communicator has been opened since. */
  private static final AtomicBoolean STARTED_EARLY = new AtomicBoolean();

  private Connector() {}

  /** Opens a private duplicate of MPI_COMM_WORLD, starting MPI if necessary. */
  public static Communicator openWorld(MpiOptions options, Duration timeout) {
    Library library = loadLibrary(options);
    MpiLifecycle.startMpi(library);
    return openCommunicator(library, () -> getCheckedWorld(library), timeout);
  }

  /**
   * Opens MPI_COMM_WORLD itself, in a process that uses MPI for nothing else and calls {@link
   * #setExitStatus} at its end. No collective is needed, so this succeeds across dead links as long
   * as some route joins all ranks. If MPI is already running, this is {@link #openWorld}.
   *
   * @param onBlockedSend takes the message, on another thread, if MPI blocks past the timeout
   */
  public static Communicator openExclusiveWorld(
      MpiOptions options, Duration timeout, Consumer<String> onBlockedSend) {
    Library library = loadLibrary(options);
    boolean exclusive = STARTED_EARLY.getAndSet(false) || MpiLifecycle.startMpi(library);
    return openCommunicator(
        library, () -> getCheckedWorld(library), exclusive ? onBlockedSend : null, timeout);
  }

  /**
   * Starts MPI for a later {@link #openExclusiveWorld} on this thread, which reports any failure.
   * If MPI_Init is called, another thread runs {@code concurrentTask} meanwhile.
   */
  public static void startMpiEarly(MpiOptions options, Runnable concurrentTask) {
    try {
      STARTED_EARLY.set(MpiLifecycle.startMpi(loadLibrary(options), concurrentTask));
      BackgroundWarmUp.cancelSweeps();
    } catch (ProbeException failure) {
      Log.LOG.debug("MPI could not be started early", failure);
    }
  }

  /** Makes {@code status} that of the job, even if MPI_Finalize is skipped or stuck at the exit. */
  public static void setExitStatus(int status) {
    if (STARTED_EARLY.getAndSet(false)) {
      // A launcher treats an exit without MPI_Finalize as a crash, and may replace its status.
      MpiLifecycle.recordFailedAttach(UNUSED_MPI_TIMEOUT_NANOS);
    }
    MpiLifecycle.setExitStatus(status);
  }

  private static Library loadLibrary(MpiOptions options) {
    return Platform.CURRENT.supportsForeignCalls() && !options.bindings()
        ? Platform.CURRENT.load(options.library())
        : loadBindings(options);
  }

  /** Opens a C or Fortran communicator of the MPI that is running. */
  public static Communicator openHandle(long handle, boolean fortran, Duration timeout) {
    Optional<String> running =
        LibraryLocator.findLoadedLibrary().or(MpiOptions.defaults()::library);
    Library library = Platform.CURRENT.load(running);
    Channel parent = Platform.CURRENT.wrapHandle(handle, fortran);
    return openCommunicator(library, () -> parent, timeout);
  }

  private static Channel getCheckedWorld(Library library) {
    Channel world = library.getWorld();
    int launchedCount = LauncherEnvironment.getMinimumRankCount();
    if (launchedCount > 1 && world.size() == 1) {
      throw Checks.createBadInput(
          "the number of ranks",
          launchedCount + " as the launcher says",
          "1: "
              + library.getVersion()
              + " does not belong to this launcher. Use that library's own"
              + " launcher or srun --mpi plug-in, or set COMMPROBE_LIBMPI to the launcher's libmpi");
    }
    return world;
  }

  static Communicator openCommunicator(
      Library library, Supplier<Channel> source, Duration timeout) {
    return openCommunicator(library, source, null, timeout);
  }

  private static Communicator openCommunicator(
      Library library,
      Supplier<Channel> source,
      @Nullable Consumer<String> onBlockedSend,
      Duration timeout) {
    Session session = new Session(library);
    session.enter();
    try {
      Signals.restoreJvmHandlers(false);
      BackgroundWarmUp.start(library, null); // compiled code needs the JVM's SIGSEGV handler
      Channel parent = source.get();
      if (parent.isIntercommunicator()) {
        throw Checks.createBadInput(
            "the communicator", "an intracommunicator", "an intercommunicator");
      }
      Communicator attached =
          onBlockedSend != null
              ? AttachOperation.attachExclusively(session, parent, timeout, onBlockedSend)
              : AttachOperation.attachDuplicate(session, parent, timeout);
      session.join();
      return attached;
    } catch (ProbeException failure) {
      MpiLifecycle.recordFailedAttach(timeout.toNanos());
      throw failure;
    } finally {
      session.exit();
    }
  }

  /** Returns why Open MPI's Java bindings cannot be used, without initialising them. */
  public static Optional<String> findBindingsProblem() {
    Module module = Connector.class.getModule();
    ClassLoader loader = Connector.class.getClassLoader();
    if (loader.getResource("mpi/MPI.class") == null) {
      return Optional.of(
          module.isNamed()
              ? "the module mpi is not resolved. Put Open MPI's mpi.jar on the module path and"
                  + " pass --add-modules mpi"
              : "Open MPI's mpi.jar is not on the class path");
    }
    module.addReads(loader.getUnnamedModule()); // mpi.jar may be on the class path
    if (Connector.class.getResource("OpenMpiLibrary.class") == null) {
      return Optional.of("this probe-mpi was built without mpi.jar");
    }
    String name = System.mapLibraryName("mpi_java");
    String directories = System.getProperty("java.library.path", "");
    for (String directory : directories.split(File.pathSeparator, -1)) {
      if (new File(directory, name).exists()) {
        return Optional.empty();
      }
    }
    // Open MPI 5 would exit the JVM in this case.
    return Optional.of(name + " is not in java.library.path (" + directories + ")");
  }

  /** Returns why this JVM cannot call libmpi directly. */
  public static Optional<String> findForeignProblem() {
    return Optional.of(Platform.CURRENT.getLimitation()).filter(text -> !text.isEmpty());
  }

  private static Library loadBindings(MpiOptions options) {
    if (options.library().isPresent()) {
      throw Checks.createBadInput(
          "libmpi",
          "unset with Open MPI's Java bindings, which load their own",
          options.library().get());
    }
    Optional<String> problem = findBindingsProblem();
    if (problem.isEmpty() && !options.bindings() && LibraryLocator.isMpichSelected()) {
      problem =
          Optional.of(
              "the launcher, PATH or LD_LIBRARY_PATH selects a library of the MPICH family, but the"
                  + " Java bindings would load Open MPI (set COMMPROBE_BINDINGS=true to allow that)");
    }
    if (problem.isPresent()) {
      throw new ProbeException(
          ProbeException.Kind.BAD_INPUT,
          "MPI cannot be reached: "
              + problem.get()
              + findForeignProblem().map(limitation -> "; and " + limitation).orElse(""));
    }
    return Platform.createInstance("OpenMpiLibrary", Library.class);
  }
}
