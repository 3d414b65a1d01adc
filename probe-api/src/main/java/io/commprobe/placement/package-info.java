/** Orders an application's ranks so that its heaviest traffic stays inside hosts and racks. */
package io.commprobe.placement;
