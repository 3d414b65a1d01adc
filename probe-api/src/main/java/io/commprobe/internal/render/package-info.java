/** Text and HTML reports. */
package io.commprobe.internal.render;
