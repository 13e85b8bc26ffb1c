/** Runs the subjects in turn and writes the reports. */
@NullMarked
package dev.checkgate.bench.harness;

import org.jspecify.annotations.NullMarked;
