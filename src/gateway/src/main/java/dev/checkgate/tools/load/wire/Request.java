package dev.checkgate.tools.load.wire;

import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.PlainHttp;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every check carries.
 *
 * @param headers the user's own
 * @param grpc a unary gRPC call, whose body is already framed
 * @param mix empty if all checks have the same headers
 */
public record Request(
    HttpMethod method, HttpHeaders headers, @Nullable Body body, boolean grpc, List<Part> mix) {

  /** Without {@code bytes}, it has the standard body if its method expects one. */
  public static Request http(HttpMethod method, HttpHeaders headers, byte @Nullable [] bytes) {
    if (bytes != null) {
      return new Request(method, headers, Body.of(bytes), false, List.of());
    }
    return new Request(
        method, headers, PlainHttp.expectsBody(method) ? Body.standard() : null, false, List.of());
  }

  public static Request grpc(HttpHeaders metadata, byte[] message) {
    return new Request(HttpMethod.POST, metadata, Body.grpcFrame(message), true, List.of());
  }

  public Request with(List<Part> mix) {
    return new Request(method, headers, body, grpc, mix);
  }

  public Request with(Body other) {
    return new Request(method, headers, other, grpc, mix);
  }

  /** One that runs the same code, but without the user's headers or body, which may be huge. */
  public Request rehearsal() {
    HttpHeaders none = EmptyHttpHeaders.INSTANCE;
    List<Part> bare = mix.stream().map(part -> new Part("", part.weight(), none)).toList();
    return grpc
        ? grpc(none, new byte[0]).with(bare)
        : new Request(method, none, body == null ? null : Body.standard(), false, bare);
  }

  /** All the headers of each part. Without a mix, every check belongs to one part. */
  List<HttpHeaders> headersByPart(String host) {
    return mix.isEmpty()
        ? List.of(allHeaders(host, EmptyHttpHeaders.INSTANCE))
        : mix.stream().map(part -> allHeaders(host, part.headers())).toList();
  }

  /** The user's headers, completed with those that every check needs. */
  private HttpHeaders allHeaders(String host, HttpHeaders ofPart) {
    HttpHeaders all = new DefaultHttpHeaders().set("host", host);
    if (grpc) {
      all.set("content-type", Grpc.TYPE).set("te", "trailers");
    } else if (body != null) {
      all.set("content-type", "application/json");
    }
    all.setAll(headers).setAll(ofPart).remove("transfer-encoding").remove("content-length");
    // gRPC clients state no length, and a proxy may treat a call that does differently.
    return body == null || grpc ? all : all.setInt("content-length", body.length());
  }
}
