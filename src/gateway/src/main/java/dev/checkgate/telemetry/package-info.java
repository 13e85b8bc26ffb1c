/** What an operator sees: meters, the status page and the decision log. */
@NullMarked
package dev.checkgate.telemetry;

import org.jspecify.annotations.NullMarked;
