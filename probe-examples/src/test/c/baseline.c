/* The benchmarks' reference: plain MPI loops, called from the JVMs that commprobe runs in. */
#include <jni.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { PING_PONG, STREAM, BIDIRECTIONAL, POLLED };
enum { WINDOW = 64, MAX_BYTES = 4 << 20, PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

static char *out, *in;

static char *allocate_buffer(void) {
  return memset(aligned_alloc(PAGE_BYTES, MAX_BYTES), 'x', MAX_BYTES);
}

static void poll_request(MPI_Request *request) {
  for (int done = 0; !done;) MPI_Test(request, &done, MPI_STATUS_IGNORE);
}

static void run_repetition(int mode, int bytes, int rank) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request requests[2 * WINDOW];
  int peer = 1 - rank, count = 0;
  if (mode == PING_PONG) {
    if (rank == 0) MPI_Send(out, bytes, MPI_BYTE, peer, 0, world);
    MPI_Recv(in, bytes, MPI_BYTE, peer, 0, world, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(out, bytes, MPI_BYTE, peer, 0, world);
    return;
  }
  if (mode == POLLED) { /* ping-pong as it has to be done by a loop that has a deadline */
    if (rank == 0) MPI_Isend(out, bytes, MPI_BYTE, peer, 0, world, requests), poll_request(requests);
    MPI_Irecv(in, bytes, MPI_BYTE, peer, 0, world, requests), poll_request(requests);
    if (rank == 1) MPI_Isend(out, bytes, MPI_BYTE, peer, 0, world, requests), poll_request(requests);
    return;
  }
  /* As in commprobe, a window's receives use different regions, which cover at most 4 MiB. */
  int alignment = bytes > PAGE_BYTES ? PAGE_BYTES : CACHE_LINE_BYTES;
  int stride = (bytes + alignment - 1) & -alignment;
  for (int i = 0; i < WINDOW && (mode == BIDIRECTIONAL || rank == 1); i++)
    MPI_Irecv(in + ((i * stride) & (MAX_BYTES - 1)), bytes, MPI_BYTE, peer, 0, world, &requests[count++]);
  for (int i = 0; i < WINDOW && (mode == BIDIRECTIONAL || rank == 0); i++)
    MPI_Isend(out, bytes, MPI_BYTE, peer, 0, world, &requests[count++]);
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  if (mode == STREAM && rank == 0) MPI_Recv(in, 1, MPI_BYTE, peer, 1, world, MPI_STATUS_IGNORE);
  if (mode == STREAM && rank == 1) MPI_Send(out, 1, MPI_BYTE, peer, 1, world);
}

/* Fills micros with the one-way time of each batch, after as many untimed ones, which fill the caches. */
JNIEXPORT void JNICALL Java_io_commprobe_bench_Baseline_timeBatches(
    JNIEnv *env, jclass type, jint mode, jint bytes, jint repetitions, jdoubleArray micros) {
  int rank, messages = mode == STREAM ? WINDOW : mode == BIDIRECTIONAL ? 2 * WINDOW : 2;
  int batches = (*env)->GetArrayLength(env, micros);
  double times[batches];
  (void) type;
  if (!out) out = allocate_buffer(), in = allocate_buffer();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int batch = -batches; batch < batches; batch++) {
    double start = MPI_Wtime();
    for (int i = 0; i < repetitions; i++) run_repetition(mode, bytes, rank);
    if (batch >= 0) times[batch] = (MPI_Wtime() - start) * 1e6 / repetitions / messages;
  }
  (*env)->SetDoubleArrayRegion(env, micros, 0, batches, times);
}

/* Open MPI gives a new communicator the lowest free number, so this grows if any have leaked. */
JNIEXPORT jint JNICALL Java_io_commprobe_bench_Baseline_nextCommunicator(JNIEnv *env, jclass type) {
  MPI_Comm copy;
  (void) env, (void) type;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  int number = MPI_Comm_c2f(copy);
  MPI_Comm_free(&copy);
  return number;
}
