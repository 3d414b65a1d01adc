/** Interpolation, regression and the detection of protocol switches, as pure functions. */
package io.commprobe.internal.fit;
