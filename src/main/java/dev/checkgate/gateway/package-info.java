/** Settings, the assembly of the stages, warm-up and drain. */
@NullMarked
package dev.checkgate.gateway;

import org.jspecify.annotations.NullMarked;
