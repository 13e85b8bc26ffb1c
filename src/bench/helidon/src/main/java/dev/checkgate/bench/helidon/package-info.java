/** Helidon SE, with a virtual thread for each request. */
@NullMarked
package dev.checkgate.bench.helidon;

import org.jspecify.annotations.NullMarked;
