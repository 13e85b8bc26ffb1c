/**
 * A bare Netty client, cheap enough to share a machine with its target. One thread runs all of it.
 */
@NullMarked
package dev.checkgate.tools.load.wire;

import org.jspecify.annotations.NullMarked;
