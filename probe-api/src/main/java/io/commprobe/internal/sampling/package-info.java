/** Timed loops and their warm-up. */
package io.commprobe.internal.sampling;
