/** Runs a schedule and retests its outliers. */
package io.commprobe.internal.linktest;
