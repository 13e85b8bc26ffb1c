/** One rate limit for a whole fleet, kept in Redis and spent locally. */
@NullMarked
package dev.checkgate.quota;

import org.jspecify.annotations.NullMarked;
