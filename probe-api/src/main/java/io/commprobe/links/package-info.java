/**
 * Link tests: a {@link io.commprobe.links.Schedule} pairs the ranks, and a {@link
 * io.commprobe.links.LinkReport} names what is wrong.
 */
package io.commprobe.links;
