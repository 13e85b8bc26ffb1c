/** The status page: each route's last 15 minutes, and the verdict on it. */
@NullMarked
package dev.checkgate.status;

import org.jspecify.annotations.NullMarked;
