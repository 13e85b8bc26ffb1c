/** The traffic port: connections, uploads, header rules and replies. */
@NullMarked
package dev.checkgate.server;

import org.jspecify.annotations.NullMarked;
