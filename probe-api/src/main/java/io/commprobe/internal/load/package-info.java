/** The network under load: which ranks stream to which, and the result that their rates make. */
package io.commprobe.internal.load;
