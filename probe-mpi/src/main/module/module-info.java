/** Runs commprobe on MPI. */
module io.commprobe.mpi {
  requires transitive io.commprobe;
  requires com.sun.jna;
  requires jdk.unsupported;
  requires org.slf4j;
  requires static mpi;

  exports io.commprobe.mpi;
}
