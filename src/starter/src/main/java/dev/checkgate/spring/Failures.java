package dev.checkgate.spring;

import dev.checkgate.core.Health;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.http.HttpTimeoutException;
import java.nio.file.FileSystemException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClientResponseException;
import org.springframework.web.reactive.function.client.WebClientResponseException;

/**
 * What an exception shows of the thing that was called. Most show nothing: an application's own
 * errors must not open a breaker for everybody.
 */
final class Failures {
  private static final boolean WEBFLUX =
      ClassUtils.isPresent(
          "org.springframework.web.reactive.function.client.WebClient",
          Failures.class.getClassLoader());

  /** Causes can form a circle. */
  private static final int MOST_CAUSES = 8;

  private Failures() {}

  static Health healthOf(Throwable error) {
    Throwable each = error;
    for (int depth = 0; each != null && depth < MOST_CAUSES; depth++, each = each.getCause()) {
      Health health = ownHealthOf(each);
      if (health != null) {
        return health;
      }
    }
    return Health.UNKNOWN;
  }

  private static @Nullable Health ownHealthOf(Throwable error) {
    if (error instanceof RestClientResponseException answer) {
      return Health.ofHttpStatus(answer.getStatusCode().value());
    }
    if (WEBFLUX && error instanceof WebClientResponseException answer) {
      // It also wraps what goes wrong while the body of a good answer is read.
      return answer.getCause() == null || answer.getStatusCode().isError()
          ? Health.ofHttpStatus(answer.getStatusCode().value())
          : null;
    }
    String type = error.getClass().getName();
    if (error instanceof TimeoutException
        || error instanceof SocketTimeoutException
        || error instanceof HttpTimeoutException
        || type.startsWith("io.netty.handler.timeout.")) {
      return Health.TIMED_OUT;
    }
    boolean local =
        error instanceof FileSystemException
            || error instanceof FileNotFoundException
            || type.startsWith("com.fasterxml.jackson.");
    return error instanceof IOException && !local ? Health.FAILED : null;
  }
}
