/** Pure functions from measured links to findings. */
package io.commprobe.internal.diagnosis;
