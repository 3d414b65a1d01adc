/* The load benchmark's baseline: the pattern of osu_mbw_mr, called from the JVMs that commprobe runs in. */
#include <jni.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW = 64, REGIONS_BYTES = 4 << 20, CACHE_LINE_BYTES = 64 };

static char *out, *in;

/* As in commprobe, a window's receives use different regions, which cover at most 4 MiB. */
static void run_window(int bytes, int peer, int sends) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request requests[WINDOW];
  int stride = bytes < CACHE_LINE_BYTES ? CACHE_LINE_BYTES : bytes;
  for (int i = 0; i < WINDOW; i++) {
    if (sends) MPI_Isend(out, bytes, MPI_BYTE, peer, 0, world, &requests[i]);
    else MPI_Irecv(in + i * stride % REGIONS_BYTES, bytes, MPI_BYTE, peer, 0, world, &requests[i]);
  }
  MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
  if (sends) MPI_Recv(in, 1, MPI_BYTE, peer, 1, world, MPI_STATUS_IGNORE);
  else MPI_Send(out, 1, MPI_BYTE, peer, 1, world);
}

/* Returns the messages a second that the first half of the ranks sends to the second half. */
JNIEXPORT jdouble JNICALL Java_io_commprobe_bench_LoadBench_measureInC(
    JNIEnv *env, jclass type, jint bytes, jint untimed_count, jint window_count) {
  int rank, size;
  double seconds = 0;
  (void) env, (void) type;
  if (!out) out = memset(aligned_alloc(4096, REGIONS_BYTES), 'x', REGIONS_BYTES);
  if (!in) in = memset(aligned_alloc(4096, REGIONS_BYTES), 'x', REGIONS_BYTES);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int i = -untimed_count; i < window_count; i++) {
    if (i == 0) MPI_Barrier(MPI_COMM_WORLD), seconds = -MPI_Wtime();
    run_window(bytes, (rank + size / 2) % size, rank < size / 2);
  }
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return (double) (size / 2) * WINDOW * window_count / seconds;
}
