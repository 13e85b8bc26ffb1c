/**
 * Guards for the calls that a Spring Boot application makes. Start with {@link
 * dev.checkgate.spring.Guards}.
 */
@NullMarked
package dev.checkgate.spring;

import org.jspecify.annotations.NullMarked;
