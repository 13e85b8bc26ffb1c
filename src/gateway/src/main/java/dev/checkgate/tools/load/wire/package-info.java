/** The checks that the tools and the warm-up send, over the connections of the transport. */
@NullMarked
package dev.checkgate.tools.load.wire;

import org.jspecify.annotations.NullMarked;
