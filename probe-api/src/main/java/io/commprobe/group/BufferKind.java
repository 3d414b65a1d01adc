package io.commprobe.group;

/** Where the application keeps its messages. */
public enum BufferKind {
  /** Native memory, which MPI reads and writes without a copy. */
  DIRECT,
  /** Java arrays, which Open MPI's Java bindings copy to and from native memory in every call. */
  JAVA_ARRAY
}
