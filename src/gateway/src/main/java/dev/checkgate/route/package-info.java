/** A route, its list of stages, and the stages that change the answer. */
@NullMarked
package dev.checkgate.route;

import org.jspecify.annotations.NullMarked;
