/** Periodic measurement within an overhead budget. */
package io.commprobe.internal.monitor;
