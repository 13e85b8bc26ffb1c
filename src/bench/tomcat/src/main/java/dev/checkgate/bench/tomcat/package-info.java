/** Spring MVC on Tomcat, on platform or virtual threads. */
@NullMarked
package dev.checkgate.bench.tomcat;

import org.jspecify.annotations.NullMarked;
