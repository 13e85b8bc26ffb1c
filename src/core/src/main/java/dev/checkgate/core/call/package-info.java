/** Guards calls that an application makes itself, reactive or blocking. */
@NullMarked
package dev.checkgate.core.call;

import org.jspecify.annotations.NullMarked;
