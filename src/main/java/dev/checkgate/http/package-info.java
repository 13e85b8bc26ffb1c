/** The callers' side of the wire: the server, body intake, header rules and responses. */
@NullMarked
package dev.checkgate.http;

import org.jspecify.annotations.NullMarked;
