/** The commands: serve, demo and simulate. */
@NullMarked
package dev.checkgate.cli;

import org.jspecify.annotations.NullMarked;
