/** Starts a gateway, reloads its settings, and drains it at shutdown. */
@NullMarked
package dev.checkgate.lifecycle;

import org.jspecify.annotations.NullMarked;
