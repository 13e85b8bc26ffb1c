/** The vocabulary that every stage shares. Start with {@link Checker}. */
@NullMarked
package dev.checkgate.check;

import org.jspecify.annotations.NullMarked;
