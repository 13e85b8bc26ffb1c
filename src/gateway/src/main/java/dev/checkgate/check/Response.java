package dev.checkgate.check;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;

/** What a caller is to get. A stage that changes it makes a copy. */
public record Response(int status, HttpHeaders headers, byte[] body, HttpHeaders trailers) {
  public Response(int status, HttpHeaders headers, byte[] body) {
    this(status, headers, body, EmptyHttpHeaders.INSTANCE);
  }

  public static Response of(int status, String contentType, byte[] body) {
    return new Response(status, new DefaultHttpHeaders().set(CONTENT_TYPE, contentType), body);
  }
}
