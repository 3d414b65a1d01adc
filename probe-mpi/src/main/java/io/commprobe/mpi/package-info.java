/**
 * Opens a probe on MPI: {@link io.commprobe.mpi.MpiProbe} on any library, or OpenMpiProbe in an
 * application that uses Open MPI's Java bindings.
 */
package io.commprobe.mpi;
