/** The arithmetic of the concurrency limit, free of threads, clocks and Reactor. */
@NullMarked
package dev.checkgate.limit;

import org.jspecify.annotations.NullMarked;
