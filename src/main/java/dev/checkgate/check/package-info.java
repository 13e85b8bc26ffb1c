/** What every stage speaks: a call goes in and an outcome comes out. */
@NullMarked
package dev.checkgate.check;

import org.jspecify.annotations.NullMarked;
