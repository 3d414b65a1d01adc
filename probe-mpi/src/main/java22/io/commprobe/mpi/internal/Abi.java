package io.commprobe.mpi.internal;

import java.util.function.ToLongFunction;

/**
 * The constants of one MPI ABI.
 *
 * @param intHandles whether a handle is an int rather than a pointer
 * @param statusSourceOffset the offset of MPI_SOURCE in MPI_Status; MPI_TAG follows it
 * @param fromFortran the function that converts a Fortran communicator; empty if none is needed
 */
record Abi(
    boolean intHandles,
    long commWorld,
    long commSelf,
    long commNull,
    long typeByte,
    long typeInt,
    long typeDouble,
    long opSum,
    long errorsReturn,
    long statusIgnore,
    int statusSourceOffset,
    int anySource,
    int anyTag,
    int procNull,
    int threadSerialized,
    String fromFortran) {

  /** No ABI's MPI_Status is larger. */
  static final int STATUS_BYTES = 32;

  /** Nor is any of its strings longer. */
  static final int STRING_BYTES = 8192;

  static final Abi MPICH =
      new Abi(
          true,
          0x44000000,
          0x44000001,
          0x04000000,
          0x4c00010d,
          0x4c000405,
          0x4c00080b,
          0x58000003,
          0x54000001,
          1,
          8,
          -2,
          -1,
          -1,
          2,
          "");

  static final Abi STANDARD =
      new Abi(
          false,
          0x101,
          0x102,
          0x100,
          0x247,
          0x209,
          0x214,
          0x21,
          0x143,
          0,
          0,
          -1,
          -2,
          -3,
          2048,
          "MPI_Comm_fromint");

  static Abi openMpi(ToLongFunction<String> symbol) {
    return new Abi(
        false,
        symbol.applyAsLong("ompi_mpi_comm_world"),
        symbol.applyAsLong("ompi_mpi_comm_self"),
        symbol.applyAsLong("ompi_mpi_comm_null"),
        symbol.applyAsLong("ompi_mpi_byte"),
        symbol.applyAsLong("ompi_mpi_int"),
        symbol.applyAsLong("ompi_mpi_double"),
        symbol.applyAsLong("ompi_mpi_op_sum"),
        symbol.applyAsLong("ompi_mpi_errors_return"),
        0,
        0,
        -1,
        -1,
        -2,
        2,
        "MPI_Comm_f2c");
  }
}
