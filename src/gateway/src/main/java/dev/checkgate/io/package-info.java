/** What both sides of the gateway need from Netty: event loops, flushing and reading bodies. */
@NullMarked
package dev.checkgate.io;

import org.jspecify.annotations.NullMarked;
