/** Buffers, the clock and the identity of this rank. */
package io.commprobe.internal.transport;
