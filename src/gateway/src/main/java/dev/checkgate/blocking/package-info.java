/** The plug-in interface for blocking checks, and their confinement to boundedElastic. */
@NullMarked
package dev.checkgate.blocking;

import org.jspecify.annotations.NullMarked;
