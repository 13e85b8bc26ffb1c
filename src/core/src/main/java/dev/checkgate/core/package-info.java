/** The vocabulary: how much time a check has, where it stands, and how it can end. */
@NullMarked
package dev.checkgate.core;

import org.jspecify.annotations.NullMarked;
