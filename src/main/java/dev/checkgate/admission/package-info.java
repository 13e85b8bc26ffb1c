/** The stages that decide whether a check may go on: CPU guard, rate limit and bulkhead. */
@NullMarked
package dev.checkgate.admission;

import org.jspecify.annotations.NullMarked;
