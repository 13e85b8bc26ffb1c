/** A group of equal validators: resend, balancer, breaker and timeout. */
@NullMarked
package dev.checkgate.group;

import org.jspecify.annotations.NullMarked;
