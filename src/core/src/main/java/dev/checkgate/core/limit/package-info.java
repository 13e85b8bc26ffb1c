/** The arithmetic of the concurrency limit, free of threads, timers and Reactor. */
@NullMarked
package dev.checkgate.core.limit;

import org.jspecify.annotations.NullMarked;
