/** Has the JVM compile the path of a check before real traffic takes it. */
@NullMarked
package dev.checkgate.warmup;

import org.jspecify.annotations.NullMarked;
