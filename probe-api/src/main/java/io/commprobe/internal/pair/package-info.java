/** The measurement of one pair of ranks. */
package io.commprobe.internal.pair;
