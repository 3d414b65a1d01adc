/** Wires the internal layers together. All internal packages may change in any release. */
package io.commprobe.internal;
