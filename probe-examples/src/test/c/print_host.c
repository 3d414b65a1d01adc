/* Prints "RANK HOST" on each rank, to show where a launcher started it. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  char host[MPI_MAX_PROCESSOR_NAME];
  int rank, length;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Get_processor_name(host, &length);
  printf("%d %s\n", rank, host);
  return MPI_Finalize();
}
