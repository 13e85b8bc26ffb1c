/** Self-contained HTML pages with SVG charts: no script and no outside asset. */
@NullMarked
package dev.checkgate.tools.load.page;

import org.jspecify.annotations.NullMarked;
