/** How checks ended, and the meters that show it. Only the meters need Micrometer. */
@NullMarked
package dev.checkgate.core.metrics;

import org.jspecify.annotations.NullMarked;
