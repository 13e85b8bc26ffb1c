/** Spring Cloud Gateway on WebFlux. */
@NullMarked
package dev.checkgate.bench.cloudgateway;

import org.jspecify.annotations.NullMarked;
