package dev.checkgate.protocol;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpHeaderNames.RETRY_AFTER;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.Response;
import dev.checkgate.core.Health;
import dev.checkgate.core.Reason;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.http.HttpStatus;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** HTTP: health follows the status, and refusals are RFC 9457 problems with a Proxy-Status. */
public final class PlainHttp implements Protocol {
  public static final Protocol INSTANCE = new PlainHttp();

  static final String PROXY_STATUS = "proxy-status";
  private static final JsonFactory JSON = new JsonFactory();
  private static final int MOST_KEPT = 256;

  /** Details are fixed sentences, so each document is written once: a refusal must be cheap. */
  private final Map<Outcome.Refused, Response> rendered = new ConcurrentHashMap<>();

  private PlainHttp() {}

  /** Such a method states its length even if that is zero. Any other then says nothing. */
  public static boolean expectsBody(HttpMethod method) {
    return method.equals(HttpMethod.POST)
        || method.equals(HttpMethod.PUT)
        || method.equals(HttpMethod.PATCH);
  }

  @Override
  public Health classify(Response answer) {
    return Health.ofHttpStatus(answer.status());
  }

  @Override
  public int statusOf(Response answer) {
    return answer.status();
  }

  @Override
  public Response render(Outcome.Refused refusal, Call call) {
    Response response = rendered.get(refusal);
    if (response == null) {
      Reason reason = refusal.cause().reason();
      response = new Response(reason.status(), headers(refusal), body(refusal));
      if (rendered.size() < MOST_KEPT && refusal.retrySeconds() == 1) {
        rendered.put(refusal, response);
      }
    }
    return response;
  }

  @Override
  public Response translate(Response plain) {
    return plain;
  }

  @Override
  public boolean allowsRewriting() {
    return true;
  }

  @Override
  public long announcedLength(byte[] start, int size) {
    return -1;
  }

  private static HttpHeaders headers(Outcome.Refused refusal) {
    Reason reason = refusal.cause().reason();
    HttpHeaders headers =
        new DefaultHttpHeaders()
            .add(CONTENT_TYPE, "application/problem+json")
            .add(PROXY_STATUS, reason.proxyStatus());
    if (reason.invitesRetry()) {
      headers.add(RETRY_AFTER, Long.toString(refusal.retrySeconds()));
    }

    return headers;
  }

  private static byte[] body(Outcome.Refused refusal) {
    Reason reason = refusal.cause().reason();
    var bytes = new ByteArrayOutputStream();
    try (var out = JSON.createGenerator(ObjectWriteContext.empty(), bytes)) {
      out.writeStartObject()
          .writeStringProperty("type", "about:blank")
          .writeStringProperty("title", HttpStatus.valueOf(reason.status()).getReasonPhrase())
          .writeNumberProperty("status", reason.status())
          .writeStringProperty("detail", refusal.detail())
          .writeStringProperty("cause", refusal.cause().label())
          .writeStringProperty("reason", reason.label())
          .writeEndObject();
    }
    return bytes.toByteArray();
  }
}
