package dev.checkgate.tools.load.wire;

import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.PlainHttp;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import org.jspecify.annotations.Nullable;

/**
 * What every check carries.
 *
 * @param headers the user's own
 * @param grpc a unary gRPC call, whose body is already framed
 */
public record Request(HttpMethod method, HttpHeaders headers, @Nullable Body body, boolean grpc) {

  /** Without {@code bytes}, it has the standard body if its method expects one. */
  public static Request http(HttpMethod method, HttpHeaders headers, byte @Nullable [] bytes) {
    if (bytes != null) {
      return new Request(method, headers, Body.of(bytes), false);
    }
    return new Request(
        method, headers, PlainHttp.expectsBody(method) ? Body.standard() : null, false);
  }

  public static Request grpc(HttpHeaders metadata, byte[] message) {
    return new Request(HttpMethod.POST, metadata, Body.grpcFrame(message), true);
  }

  /** One that runs the same code, but without the user's headers or body, which may be huge. */
  public Request rehearsal() {
    return grpc
        ? grpc(EmptyHttpHeaders.INSTANCE, new byte[0])
        : new Request(
            method, EmptyHttpHeaders.INSTANCE, body == null ? null : Body.standard(), false);
  }

  /** The user's headers, completed with those that every check needs. */
  HttpHeaders allHeaders(String host) {
    HttpHeaders all = new DefaultHttpHeaders().set("host", host);
    if (grpc) {
      all.set("content-type", Grpc.TYPE).set("te", "trailers");
    } else if (body != null) {
      all.set("content-type", "application/json");
    }
    all.setAll(headers).remove("transfer-encoding").remove("content-length");
    // gRPC clients state no length, and a proxy may treat a call that does differently.
    return body == null || grpc ? all : all.setInt("content-length", body.length());
  }
}
