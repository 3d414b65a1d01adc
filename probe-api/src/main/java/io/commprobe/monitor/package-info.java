/**
 * Monitors links from the application's time-step loop; see {@link
 * io.commprobe.monitor.LinkMonitor}.
 */
package io.commprobe.monitor;
