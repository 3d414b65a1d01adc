/** Control messages, handshakes and failure propagation. */
package io.commprobe.internal.protocol;
