/** WebClient, its connections to one validator, and what their failures mean. */
@NullMarked
package dev.checkgate.transport;

import org.jspecify.annotations.NullMarked;
