package io.commprobe.mpi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;

/** An application that uses an MPI Session and never calls MPI_Init. MPI errors are fatal. */
final class SessionApplication {
  private static final long MPICH_INFO_NULL = 0x1c000000;
  private static final long MPICH_ERRORS_ARE_FATAL = 0x54000000;

  private final ByteBuffer session = Libc.allocateStruct();
  private final ByteBuffer communicator = Libc.allocateStruct();
  private final String file;

  SessionApplication() {
    boolean openMpi = TestApplication.loadLibrary().getVersion().contains("Open MPI");
    file = LibraryLocator.findLoadedLibrary().orElseThrow();
    long info = openMpi ? Libc.findSymbol(file, "ompi_mpi_info_null") : MPICH_INFO_NULL;
    long handler =
        openMpi ? Libc.findSymbol(file, "ompi_mpi_errors_are_fatal") : MPICH_ERRORS_ARE_FATAL;
    ByteBuffer group = Libc.allocateStruct();
    callMpi("MPI_Session_init", info, handler, session);
    callMpi("MPI_Group_from_session_pset", session.getLong(0), "mpi://WORLD", group);
    callMpi("MPI_Comm_create_from_group", group.getLong(0), "test", info, handler, communicator);
    callMpi("MPI_Group_free", group);
  }

  private void callMpi(String function, Object... arguments) {
    assertThat(TestApplication.callMpi(file, function, arguments)).as(function).isZero();
  }

  long getCommunicator() {
    return communicator.getLong(0);
  }

  void finish() {
    callMpi("MPI_Barrier", getCommunicator());
    callMpi("MPI_Comm_free", communicator);
    callMpi("MPI_Session_finalize", session);
    System.out.println("passed");
  }
}
