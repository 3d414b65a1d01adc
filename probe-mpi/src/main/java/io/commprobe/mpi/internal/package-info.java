/**
 * Internal: may change in any release. MpiCommunicator holds the logic. Library, Channel and
 * Transfer are the MPI calls under it, implemented once for each path.
 */
package io.commprobe.mpi.internal;
