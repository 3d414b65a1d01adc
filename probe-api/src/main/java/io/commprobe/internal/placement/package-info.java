/** Maps a communication graph onto a tree of switches and hosts. */
package io.commprobe.internal.placement;
