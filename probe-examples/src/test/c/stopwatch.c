/* Preloaded into a peer, it prints the time between MPI_Init and MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>

static double start;

static int record_start(int status) {
  start = MPI_Wtime();
  return status;
}

int MPI_Init(int *argc, char ***argv) { return record_start(PMPI_Init(argc, argv)); }

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  return record_start(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) fprintf(stderr, "peer: %.3f ms\n", (MPI_Wtime() - start) * 1e3);
  return PMPI_Finalize();
}
