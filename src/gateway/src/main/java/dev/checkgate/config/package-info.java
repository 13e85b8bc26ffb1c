/** Spring wiring: the settings and their rules, the beans, warm-up and drain. */
@NullMarked
package dev.checkgate.config;

import org.jspecify.annotations.NullMarked;
