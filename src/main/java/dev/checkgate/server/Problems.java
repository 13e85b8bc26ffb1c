package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.ALLOW;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpHeaderNames.RETRY_AFTER;

import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.http.HttpStatus;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Turns the gateway's own refusals into RFC 9457 documents with an RFC 9209 Proxy-Status. */
final class Problems {
  private static final JsonFactory JSON = new JsonFactory();

  /** Details are fixed sentences, so each document is written once: a refusal must be cheap. */
  private static final Map<Outcome.Problem, Outcome.Answered> WRITTEN = new ConcurrentHashMap<>();

  private static final int MOST_KEPT = 256;

  private Problems() {}

  static Outcome.Answered answerFor(Outcome.Problem problem) {
    Outcome.Answered answer = WRITTEN.get(problem);
    if (answer == null) {
      answer =
          new Outcome.Answered(problem.reason().status(), headers(problem.reason()), body(problem));
      if (WRITTEN.size() < MOST_KEPT) {
        WRITTEN.put(problem, answer);
      }
    }
    return answer;
  }

  private static HttpHeaders headers(Reason reason) {
    HttpHeaders headers =
        new DefaultHttpHeaders()
            .add(CONTENT_TYPE, "application/problem+json")
            .add("proxy-status", "checkgate; error=" + proxyError(reason));
    if (reason.status() == 429 || reason.status() == 503) {
      headers.add(RETRY_AFTER, "1");
    }
    if (reason == Reason.METHOD_NOT_ALLOWED) {
      headers.add(ALLOW, "POST");
    }
    return headers;
  }

  private static byte[] body(Outcome.Problem problem) {
    int status = problem.reason().status();
    var bytes = new ByteArrayOutputStream();
    try (var out = JSON.createGenerator(ObjectWriteContext.empty(), bytes)) {
      out.writeStartObject()
          .writeStringProperty("type", "about:blank")
          .writeStringProperty("title", HttpStatus.valueOf(status).getReasonPhrase())
          .writeNumberProperty("status", status)
          .writeStringProperty("detail", problem.detail())
          .writeStringProperty("reason", problem.reason().label())
          .writeEndObject();
    }
    return bytes.toByteArray();
  }

  private static String proxyError(Reason reason) {
    return switch (reason) {
      case RATE_LIMITED -> "http_request_denied";
      case OVERLOADED -> "connection_limit_reached";
      case VALIDATOR_DOWN, VALIDATOR_UNREACHABLE -> "destination_unavailable";
      case TIMEOUT -> "http_response_timeout";
      case VALIDATOR_BROKEN -> "http_response_incomplete";
      case CHECK_FAILED -> "proxy_internal_error";
      case BAD_REQUEST, NOT_FOUND, METHOD_NOT_ALLOWED, UPLOAD_TIMEOUT, BODY_TOO_LARGE ->
          "http_request_error";
    };
  }
}
