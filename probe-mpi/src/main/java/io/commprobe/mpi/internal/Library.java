package io.commprobe.mpi.internal;

import io.commprobe.ProbeException;
import io.commprobe.internal.util.Checks;

/** The process-wide MPI calls, by one path. An MPI error throws a BROKEN ProbeException. */
interface Library {
  /** MPI's thread levels, as far as they differ for us. */
  enum ThreadLevel {
    FUNNELED,
    SERIALIZED,
    MULTIPLE;

    static ThreadLevel of(int level, int serialized) {
      return level < serialized ? FUNNELED : level == serialized ? SERIALIZED : MULTIPLE;
    }
  }

  /** Returns the name and number that a library's version text starts with. */
  static String shortenVersion(String version) {
    return version.split("[,\n]", 2)[0].replace("Version:", "").replaceAll("\\s+", " ").trim();
  }

  static ProbeException createNotInitializedError() {
    return Checks.createBadInput("MPI", "initialised before a probe is attached", "not");
  }

  String getPath();

  String getVersion();

  boolean isInitialized();

  boolean isFinalized();

  /** Calls MPI_Init. At any higher thread level Open MPI takes locks, and is a third slower. */
  void initializeMpi();

  void finalizeMpi();

  /** Calls MPI_Abort, which ends every rank of the job. */
  void abortJob(int status);

  ThreadLevel getThreadLevel();

  boolean isMainThread();

  String getProcessorName();

  int getNullPeer();

  Channel getWorld();
}
