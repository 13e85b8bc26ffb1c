/** WebFlux as tutorials write it, untuned on purpose. */
@NullMarked
package dev.checkgate.bench.webflux;

import org.jspecify.annotations.NullMarked;
