/**
 * Measurements that all ranks take part in: collectives, halo exchanges and the application's own
 * operations. In each repetition all ranks pass a barrier and time one call, and the repetition
 * counts as the slowest rank's time.
 */
package io.commprobe.group;
