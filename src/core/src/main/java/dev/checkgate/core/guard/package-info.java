/**
 * Decides which checks may go to a validator. {@link dev.checkgate.core.guard.Guard} is the place
 * to start reading. Every public class is safe to use from any thread.
 */
@NullMarked
package dev.checkgate.core.guard;

import org.jspecify.annotations.NullMarked;
