/** A {@link io.commprobe.testing.SimulatedNetwork}, for tests that need no MPI. */
package io.commprobe.testing;
