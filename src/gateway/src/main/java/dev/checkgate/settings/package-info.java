/** Reads the settings, checks them, and says where each came from. */
@NullMarked
package dev.checkgate.settings;

import org.jspecify.annotations.NullMarked;
