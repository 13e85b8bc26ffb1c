/** Builds a gateway from its settings. */
@NullMarked
package dev.checkgate.wiring;

import org.jspecify.annotations.NullMarked;
