package io.commprobe.group;

/** A collective operation. Each constant says what its message size means. */
public enum Collective {
  /** Sums a vector of doubles. The size is the vector's, a multiple of 8 bytes. */
  ALLREDUCE,
  /** Synchronizes all ranks. It is measured at size 0, whatever sizes are requested. */
  BARRIER,
  /** Sends a message of the given size from rank 0 to all ranks. */
  BROADCAST,
  /** Gives every rank a block from each rank. The size is one block's. */
  ALLGATHER,
  /** Sends a different block from every rank to each rank. The size is one block's. */
  ALLTOALL,
  /** Sums a vector of doubles into rank 0. The size is the vector's, a multiple of 8 bytes. */
  REDUCE,
  /**
   * Sums a vector of doubles and gives each rank one block of the sum. The size is one block's, a
   * multiple of 8 bytes.
   */
  REDUCE_SCATTER,
  /** Gives rank 0 a block from each rank. The size is one block's. */
  GATHER,
  /** Sends a different block from rank 0 to each rank. The size is one block's. */
  SCATTER
}
