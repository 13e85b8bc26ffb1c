package dev.checkgate.warmup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.protocol.PlainHttp;
import dev.checkgate.settings.RouteSettings;
import dev.checkgate.tools.load.wire.Request;
import dev.checkgate.transport.ValidatorUrl;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** One kind of request that a route can expect, for the warm-up to send. */
public record WarmUpRequest(HttpMethod method, String path, boolean grpc, byte[] body) {
  private static final int USUAL_BYTES = 8000;

  /** A gRPC method's path is /package.Service/Method. */
  private static final Pattern GRPC_PATH =
      Pattern.compile("(/\\w+\\.[\\w.]+)?/\\*\\*|/[\\w.]+/[A-Z]\\w*");

  /** One for each method, and a gRPC call if the route could get any. */
  public static List<WarmUpRequest> forRoute(RouteSettings route) {
    String note = "n".repeat(Math.min(USUAL_BYTES, route.properties().maxBodyBytes() / 2));
    byte[] json = ("{\"request_id\":\"warm-up\",\"note\":\"" + note + "\"}").getBytes(UTF_8);
    String path = route.path().example();
    List<WarmUpRequest> requests = new ArrayList<>();
    for (HttpMethod method : route.methods().listed()) {
      requests.add(
          new WarmUpRequest(
              method, path, false, PlainHttp.expectsBody(method) ? json : new byte[0]));
    }
    if (route.methods().allow(HttpMethod.POST)
        && GRPC_PATH.matcher(route.path().toString()).matches()
        && route.urls().stream().anyMatch(url -> url.scheme() != ValidatorUrl.Scheme.HTTP)) {
      requests.add(new WarmUpRequest(HttpMethod.POST, path, true, json));
    }
    return requests;
  }

  Request request() {
    return grpc
        ? Request.grpc(EmptyHttpHeaders.INSTANCE, body)
        : Request.http(method, EmptyHttpHeaders.INSTANCE, body.length == 0 ? null : body);
  }
}
