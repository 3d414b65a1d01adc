package io.commprobe.mpi.internal;

import static io.commprobe.mpi.internal.TestApplication.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.commprobe.Measurement;
import io.commprobe.Probe;
import io.commprobe.ProbeException.Kind;
import io.commprobe.ProbeOptions;
import io.commprobe.mpi.MpiOptions;
import io.commprobe.mpi.MpiProbe;
import io.commprobe.mpi.OpenMpiProbe;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.assertj.core.util.introspection.FieldSupport;

/**
 * An application of four ranks on Open MPI's Java bindings. Takes what to do and the expected path.
 */
final class OpenMpiApplication {
  private static final ProbeOptions SHORT_BUDGET =
      ProbeOptions.builder().budget(Duration.ofMillis(100)).build();

  private OpenMpiApplication() {}

  public static void main(String[] args) throws MPIException {
    MPI.InitThread(new String[0], MPI.THREAD_SERIALIZED);
    if (args[0].equals("communicators")) {
      checkCommunicators(MPI.COMM_WORLD.getRank(), args[1]);
      checkThreads();
      checkErrorHandlers();
      attachWithALateRank();
    } else {
      OpenMpiProbe.attach(MPI.COMM_WORLD).close();
    }
    if (args[0].equals("nulls")) {
      TestApplication.catchNullPointers();
    }
    assertThat(MPI.isFinalized()).isFalse();
    MPI.COMM_WORLD.barrier();
    MPI.Finalize();
    System.out.println("passed");
  }

  private static void checkCommunicators(int rank, String path) throws MPIException {
    Intracomm reversedHalf = MPI.COMM_WORLD.split(rank % 2, -rank);
    try (Probe probe = OpenMpiProbe.attach(reversedHalf, SHORT_BUDGET)) {
      assertThat(probe.rank()).isEqualTo(1 - rank / 2);
      assertThat(probe.between(0, 1).latency().conditions().path()).isEqualTo(path);
    }
    try (Probe probe =
        OpenMpiProbe.attach(
            MPI.COMM_WORLD, SHORT_BUDGET, MpiOptions.defaults().withBindings(true))) {
      assertThat(probe.between(3, 1).latency().conditions().path()).isEqualTo("bindings");
    }
    Intercomm across = MPI.COMM_WORLD.createIntercomm(reversedHalf, 0, 3 - rank % 2, 9);
    assertFails(() -> OpenMpiProbe.attach(across), Kind.BAD_INPUT, "intercommunicator");
    Intracomm none = MPI.COMM_WORLD.split(MPI.UNDEFINED, 0);
    assertFails(() -> OpenMpiProbe.attach(none), Kind.BAD_INPUT, "MPI_COMM_NULL");
    try (Probe alone = OpenMpiProbe.attach(MPI.COMM_SELF)) {
      assertFails(() -> alone.between(0, 1), Kind.BAD_INPUT, "at least 2");
    }
  }

  // At MPI_THREAD_SERIALIZED another thread may call, but no two at once, even on two probes.
  private static void checkThreads() {
    try (Probe probe = MpiProbe.start(SHORT_BUDGET);
        Probe other = MpiProbe.start(SHORT_BUDGET)) {
      Measurement latency = CompletableFuture.supplyAsync(probe.between(0, 1)::latency).join();
      assertThat(latency.oneWayMicros()).isPositive();
      Runnable rejected =
          () -> assertFails(other.between(0, 1)::latency, Kind.BAD_INPUT, "at once");
      probe.between(0, 1).onProgress(now -> CompletableFuture.runAsync(rejected).join()).sweep(1);
    }
  }

  // A collective cannot be abandoned, so attaching waits beyond its timeout for a late rank.
  private static void attachWithALateRank() throws MPIException {
    if (MPI.COMM_WORLD.getRank() == 3) {
      TestApplication.sleep(Duration.ofMillis(2500));
    }
    ProbeOptions shortTimeout = ProbeOptions.builder().timeout(Duration.ofSeconds(2)).build();
    try (Probe probe = OpenMpiProbe.attach(MPI.COMM_WORLD, shortTimeout)) {
      assertThat(probe.hosts()).hasSize(4);
    }
    int[] ranks = {1};
    MPI.COMM_WORLD.allReduce(ranks, 1, MPI.INT, MPI.SUM);
    assertThat(ranks).containsExactly(4);
  }

  private static void checkErrorHandlers() throws MPIException {
    long fatal = getErrorHandler(MPI.COMM_WORLD);
    OpenMpiProbe.attach(MPI.COMM_WORLD).close();
    assertThat(getErrorHandler(MPI.COMM_WORLD))
        .isEqualTo(fatal)
        .isEqualTo(getErrorHandler(MPI.COMM_SELF));
    Intracomm returningErrors = MPI.COMM_WORLD.dup();
    returningErrors.setErrhandler(MPI.ERRORS_RETURN);
    assertThat(getErrorHandler(returningErrors)).isNotEqualTo(fatal);
    OpenMpiProbe.attach(returningErrors).close();
    assertThatThrownBy(() -> returningErrors.send(new byte[1], 1, MPI.BYTE, 99, 0))
        .isInstanceOf(MPIException.class);
  }

  private static long getErrorHandler(Intracomm comm) throws MPIException {
    Object handler = comm.getErrhandler();
    return FieldSupport.EXTRACTION.fieldValue("handle", Long.class, handler);
  }
}
