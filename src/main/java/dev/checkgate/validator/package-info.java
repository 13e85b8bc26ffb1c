/** The validators' side: the WebClient endpoint, timeout, breaker, balancer and resend. */
@NullMarked
package dev.checkgate.validator;

import org.jspecify.annotations.NullMarked;
