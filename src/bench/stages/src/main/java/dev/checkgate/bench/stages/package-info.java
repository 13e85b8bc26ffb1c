/** A JMH benchmark of the gateway's stages, without sockets. */
@NullMarked
package dev.checkgate.bench.stages;

import org.jspecify.annotations.NullMarked;
