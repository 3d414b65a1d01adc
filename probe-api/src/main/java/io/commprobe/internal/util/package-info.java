/** Validation, formatting, files and /proc. */
package io.commprobe.internal.util;
