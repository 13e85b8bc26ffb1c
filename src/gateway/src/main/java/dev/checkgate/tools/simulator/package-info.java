/** A validator that can be made slow, small or faulty. */
@NullMarked
package dev.checkgate.tools.simulator;

import org.jspecify.annotations.NullMarked;
