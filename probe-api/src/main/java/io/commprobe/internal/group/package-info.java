/** Times collectives, halo exchanges and the application's operations on all ranks. */
package io.commprobe.internal.group;
