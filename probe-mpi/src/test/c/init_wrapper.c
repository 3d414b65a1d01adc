/* A libmpi whose MPI_Init behaves as those of libraries that need special hardware. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void exit_on_signal(int number) { _exit(128 + number); }

static const char *get_variable(const char *name) {
  const char *value = getenv(name);
  return value ? value : "unset";
}

int MPI_Init(int *argc, char ***argv) {
  if (strcmp(get_variable("MPICH_GPU_SUPPORT_ENABLED"), "1") == 0) { /* Cray MPICH */
    fprintf(stderr, "GPU support is requested without its library\n");
    _exit(255);
  }
  fprintf(stderr, "RC %s, UD %s\n", get_variable("UCX_RC_TIMEOUT"), get_variable("UCX_UD_TIMEOUT"));
  int result = PMPI_Init(argc, argv);
  if (getenv("WRAPPER_TAKES_SIGSEGV")) { /* libfabric's opx provider */
    signal(SIGSEGV, exit_on_signal);
  }
  if (getenv("WRAPPER_HANGS")) { /* a rank that makes no progress */
    sleep(100);
  }
  return result;
}
