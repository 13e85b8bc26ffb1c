/** The blocking scenario's check, as a Checkgate plug-in. */
@NullMarked
package dev.checkgate.bench.plugin;

import org.jspecify.annotations.NullMarked;
