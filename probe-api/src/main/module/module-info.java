/** Measures latency and bandwidth between the ranks of a running job. */
module io.commprobe {
  requires com.google.gson;
  requires java.management;
  requires jdk.jfr;
  requires org.slf4j;

  exports io.commprobe;
  exports io.commprobe.group;
  exports io.commprobe.links;
  exports io.commprobe.monitor;
  exports io.commprobe.placement;
  exports io.commprobe.report;
  exports io.commprobe.testing;
  exports io.commprobe.internal.protocol to
      io.commprobe.mpi;
  exports io.commprobe.internal.transport to
      io.commprobe.mpi;
  exports io.commprobe.internal.util to
      io.commprobe.mpi;
}
