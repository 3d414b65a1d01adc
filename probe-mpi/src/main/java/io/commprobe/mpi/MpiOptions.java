package io.commprobe.mpi;

import java.util.Optional;

/**
 * Selects the MPI library and the way to call it.
 *
 * @param library the path or name of the libmpi to load; if empty, it is searched for
 * @param bindings whether to go through Open MPI's Java bindings even on Java 22 and later
 */
public record MpiOptions(Optional<String> library, boolean bindings) {
  /**
   * Returns the options that the environment sets: {@code COMMPROBE_LIBMPI} names a library, and
   * {@code COMMPROBE_BINDINGS=true} forces the bindings.
   */
  public static MpiOptions defaults() {
    return new MpiOptions(
        Optional.ofNullable(System.getenv("COMMPROBE_LIBMPI")).filter(name -> !name.isEmpty()),
        Boolean.parseBoolean(System.getenv("COMMPROBE_BINDINGS")));
  }

  /** Returns these options with another library. */
  public MpiOptions withLibrary(String pathOrName) {
    return new MpiOptions(Optional.of(pathOrName), bindings);
  }

  /** Returns these options with the bindings forced, or not. */
  public MpiOptions withBindings(boolean force) {
    return new MpiOptions(library, force);
  }
}
