/** The load and size commands. They know a target only by what it says on the wire. */
@NullMarked
package dev.checkgate.tools.load;

import org.jspecify.annotations.NullMarked;
