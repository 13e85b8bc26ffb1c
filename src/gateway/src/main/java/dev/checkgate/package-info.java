/** The command line. */
@NullMarked
package dev.checkgate;

import org.jspecify.annotations.NullMarked;
