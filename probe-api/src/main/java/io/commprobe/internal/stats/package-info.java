/** Order statistics and histograms. */
package io.commprobe.internal.stats;
