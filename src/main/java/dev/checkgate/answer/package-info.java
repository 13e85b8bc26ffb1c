/** Stages that change what a caller is told: the fallback and the envelope. */
@NullMarked
package dev.checkgate.answer;

import org.jspecify.annotations.NullMarked;
