/** Answers a repeated check without the validator. */
@NullMarked
package dev.checkgate.cache;

import org.jspecify.annotations.NullMarked;
