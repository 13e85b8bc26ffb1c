/** What answers mean, and how refusals and envelopes are written. */
@NullMarked
package dev.checkgate.protocol;

import org.jspecify.annotations.NullMarked;
