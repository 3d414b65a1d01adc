/* The collective benchmark's baseline: a plain MPI loop, called from the JVMs that commprobe runs in. */
#include <jni.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* In the order of io.commprobe.group.Collective. */
enum { ALLREDUCE, BARRIER, BROADCAST, ALLGATHER, ALLTOALL, REDUCE, REDUCE_SCATTER, GATHER, SCATTER };
enum { MAX_BYTES = 1 << 20, UNTIMED_REPETITIONS = 20, MARGIN_NANOS = 3000 };

static char *send_buffer, *receive_buffer;

static char *allocate_buffer(void) {
  int rank_count;
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  size_t bytes = (size_t) MAX_BYTES * rank_count;
  return memset(aligned_alloc(4096, bytes), 'A', bytes);
}

static void call_collective(int collective, int bytes) {
  MPI_Comm world = MPI_COMM_WORLD;
  switch (collective) {
    case ALLREDUCE: MPI_Allreduce(send_buffer, receive_buffer, bytes / 8, MPI_DOUBLE, MPI_SUM, world); break;
    case BARRIER: MPI_Barrier(world); break;
    case BROADCAST: MPI_Bcast(send_buffer, bytes, MPI_BYTE, 0, world); break;
    case ALLGATHER: MPI_Allgather(send_buffer, bytes, MPI_BYTE, receive_buffer, bytes, MPI_BYTE, world); break;
    case REDUCE: MPI_Reduce(send_buffer, receive_buffer, bytes / 8, MPI_DOUBLE, MPI_SUM, 0, world); break;
    case REDUCE_SCATTER: MPI_Reduce_scatter_block(send_buffer, receive_buffer, bytes / 8, MPI_DOUBLE, MPI_SUM, world); break;
    case GATHER: MPI_Gather(send_buffer, bytes, MPI_BYTE, receive_buffer, bytes, MPI_BYTE, 0, world); break;
    case SCATTER: MPI_Scatter(send_buffer, bytes, MPI_BYTE, receive_buffer, bytes, MPI_BYTE, 0, world); break;
    default: MPI_Alltoall(send_buffer, bytes, MPI_BYTE, receive_buffer, bytes, MPI_BYTE, world);
  }
}

static long read_nanos(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* Returns at one instant on all ranks, which must share a host and therefore a clock. */
static long await_common_start(void) {
  long now = read_nanos(), latest;
  MPI_Allreduce(&now, &latest, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  do now = read_nanos(); while (now < latest + MARGIN_NANOS);
  return now;
}

/* Fills micros with the slowest rank's time for each repetition of a barrier and one call. */
JNIEXPORT void JNICALL Java_io_commprobe_bench_CollectiveBench_timeInC(
    JNIEnv *env, jclass type, jint collective, jint bytes, jboolean common_start, jdoubleArray micros) {
  int count = (*env)->GetArrayLength(env, micros);
  double times[count];
  (void) type;
  if (!send_buffer) send_buffer = allocate_buffer(), receive_buffer = allocate_buffer();
  for (int i = -UNTIMED_REPETITIONS; i < count; i++) {
    MPI_Barrier(MPI_COMM_WORLD);
    long start = common_start ? await_common_start() : read_nanos();
    call_collective(collective, bytes);
    times[i < 0 ? 0 : i] = (read_nanos() - start) / 1e3;
  }
  MPI_Allreduce(MPI_IN_PLACE, times, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  (*env)->SetDoubleArrayRegion(env, micros, 0, count, times);
}
