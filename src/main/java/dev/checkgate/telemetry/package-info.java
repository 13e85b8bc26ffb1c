/** What an operator sees: meters and the management port. */
@NullMarked
package dev.checkgate.telemetry;

import org.jspecify.annotations.NullMarked;
