/** Decides which checks go on: the rate limit, the waiting room, the bulkhead and its limit. */
@NullMarked
package dev.checkgate.admission;

import org.jspecify.annotations.NullMarked;
