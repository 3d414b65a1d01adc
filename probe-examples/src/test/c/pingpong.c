/* The quickest sweep that C can make with IMB's repetition counts: 1000, and at most 40 MiB a size.
 * It prints each size's one-way time, and the duration of the sweep on standard error. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 4 << 20, MAX_REPETITIONS = 1000, MAX_VOLUME = 40 << 20 };

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double sweep_start = MPI_Wtime();
  char *out = memset(aligned_alloc(4096, MAX_BYTES), 'x', MAX_BYTES);
  char *in = memset(aligned_alloc(4096, MAX_BYTES), 'x', MAX_BYTES);
  for (int bytes = 1; bytes <= MAX_BYTES; bytes *= 2) {
    int repetitions = MAX_VOLUME / bytes < MAX_REPETITIONS ? MAX_VOLUME / bytes : MAX_REPETITIONS;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < repetitions; i++) {
      if (rank == 0) MPI_Send(out, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
      MPI_Recv(in, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(out, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("%d,%.4f\n", bytes, (MPI_Wtime() - start) * 5e5 / repetitions);
  }
  if (rank == 0) fprintf(stderr, "peer: %.3f ms\n", (MPI_Wtime() - sweep_start) * 1e3);
  return MPI_Finalize();
}
