/** Follows the addresses of validators' host names, off the event loops that serve checks. */
@NullMarked
package dev.checkgate.dns;

import org.jspecify.annotations.NullMarked;
