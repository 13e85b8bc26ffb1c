package dev.checkgate.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Reason;
import dev.checkgate.core.RefusedException;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * Answers an uncaught refusal as the gateway would, in Spring MVC and WebFlux alike. It comes after
 * the application's own advice.
 */
@ControllerAdvice
final class RefusalAdvice {
  @ExceptionHandler(RefusedException.class)
  ResponseEntity<byte[]> answer(Exception thrown, RefusedException refusal) throws Exception {
    // The refusal may be only the cause of an exception that has a status of its own.
    if (thrown instanceof ErrorResponse
        || AnnotatedElementUtils.hasAnnotation(thrown.getClass(), ResponseStatus.class)) {
      throw thrown;
    }
    Cause cause = refusal.why();
    Reason reason = cause.reason();
    var answer =
        ResponseEntity.status(reason.status())
            .contentType(MediaType.APPLICATION_PROBLEM_JSON)
            .header("Proxy-Status", reason.proxyStatus());
    if (reason.invitesRetry()) {
      answer.header(HttpHeaders.RETRY_AFTER, "1");
    }
    // All are fixed words, so it needs no JSON library, and none of the application's can change
    // it.
    String problem =
        "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%s,\"detail\":\"%s\",\"cause\":\"%s\",\"reason\":\"%s\"}"
            .formatted(
                HttpStatus.valueOf(reason.status()).getReasonPhrase(),
                reason.status(),
                cause.detail(),
                cause.label(),
                reason.label());
    return answer.body(problem.getBytes(UTF_8));
  }
}
