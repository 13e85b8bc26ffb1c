/** The check stand's JSON format, which the simulator and the envelope both speak. */
@NullMarked
package dev.checkgate.stand;

import org.jspecify.annotations.NullMarked;
