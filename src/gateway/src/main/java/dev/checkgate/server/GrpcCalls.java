package dev.checkgate.server;

import dev.checkgate.check.Call;
import dev.checkgate.check.Protocol;
import dev.checkgate.check.Request;
import dev.checkgate.check.Response;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.PlainHttp;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.util.AsciiString;
import java.util.Arrays;
import reactor.netty.http.server.HttpServerRequest;

/** Tells which requests are gRPC calls, and answers the health check among them. */
final class GrpcCalls {
  private static final String HEALTH_CHECK = "/grpc.health.v1.Health/Check";
  private static final String HEALTH_WATCH = "/grpc.health.v1.Health/Watch";

  /** The two encodings of a HealthCheckRequest that names no service. */
  private static final byte[] EMPTY = Grpc.frame();

  private static final byte[] EMPTY_NAME = Grpc.frame((byte) 0x0A, (byte) 0);

  private static final byte[] SERVING = Grpc.frame((byte) 0x08, (byte) 1);
  private static final byte[] NOT_SERVING = Grpc.frame((byte) 0x08, (byte) 2);

  private GrpcCalls() {}

  /**
   * A gRPC refusal has HTTP status 200, which a proxy that asks whether to let a visitor in takes
   * for an approval. Such a proxy may pass on the visitor's content type, so that alone is not
   * enough.
   */
  static Protocol protocolOf(HttpServerRequest request) {
    HttpHeaders headers = request.requestHeaders();
    boolean grpc =
        request.version().majorVersion() == 2
            && request.method().equals(HttpMethod.POST)
            && Grpc.isNamedIn(headers)
            && !asksAboutAVisitor(headers);
    return grpc ? Grpc.INSTANCE : PlainHttp.INSTANCE;
  }

  /** Such a request has no body, or else the header that Envoy, Traefik or Caddy adds to it. */
  private static boolean asksAboutAVisitor(HttpHeaders headers) {
    // Netty's codec marks a stream as chunked if a body of unknown length follows its headers.
    boolean hasBody =
        headers.contains(HttpHeaderNames.TRANSFER_ENCODING)
            || !"0".equals(headers.get("content-length", "0"));
    return !hasBody
        || hasNameEndingIn(headers, "-auth-partial-body")
        || headers.contains("x-forwarded-method");
  }

  /** Envoy's "x-envoy" prefix can be changed. */
  private static boolean hasNameEndingIn(HttpHeaders headers, String end) {
    for (var entries = headers.iteratorCharSequence(); entries.hasNext(); ) {
      CharSequence name = entries.next().getKey();
      if (AsciiString.regionMatchesAscii(
          name, false, name.length() - end.length(), end, 0, end.length())) {
        return true;
      }
    }
    return false;
  }

  /** Whether the call asks for the health of the server as a whole, which is the gateway's. */
  static boolean isHealthCheck(Call call) {
    Request request = call.request();
    return Grpc.isSpokenBy(call)
        && request.path().equals(HEALTH_CHECK)
        && (Arrays.equals(request.body(), EMPTY) || Arrays.equals(request.body(), EMPTY_NAME));
  }

  /** A client takes a timeout of this stream for ill health, and UNIMPLEMENTED for good health. */
  static boolean watchesHealth(Call call) {
    return Grpc.isSpokenBy(call) && call.request().path().equals(HEALTH_WATCH);
  }

  static Response health(Readiness.Phase phase) {
    return Grpc.ok(phase == Readiness.Phase.READY ? SERVING : NOT_SERVING);
  }
}
