package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;

import dev.checkgate.io.Http2Fields;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import java.util.Map;

/** Turns a request's head into HTTP/2's form, and an answer's head and trailers back. */
final class Http2Heads {
  private Http2Heads() {}

  static Http2Headers ofRequest(HttpRequest request, HttpScheme scheme) {
    Http2Headers headers =
        new DefaultHttp2Headers(false)
            .method(request.method().asciiName())
            .scheme(scheme.name())
            .authority(request.headers().get(HOST))
            .path(request.uri());
    for (var entries = request.headers().iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      AsciiString name = AsciiString.of(entry.getKey()).toLowerCase();
      if (!name.equals(HOST)) {

        headers.add(name, Http2Fields.trim(entry.getValue()));
      }
    }
    return headers;
  }

  /** Throws an {@link IllegalArgumentException} if it is missing or malformed. */
  static int statusOf(Http2Headers head) {
    int status = Integer.parseInt(String.valueOf(head.status()));
    if (status < 100 || status > 999) {
      throw new IllegalArgumentException("The status is out of range");
    }
    return status;
  }

  /**
   * Validates the fields of a head or of trailers, which the codec does not.
   *
   * @throws IllegalArgumentException if one is malformed
   * @throws TooLongFrameException if they are too large
   */
  static HttpHeaders fieldsOf(Http2Headers from) {
    HttpHeaders to = new DefaultHttpHeaders();
    int bytes = 0;
    for (Map.Entry<CharSequence, CharSequence> header : from) {
      bytes += header.getKey().length() + header.getValue().length();
      if (!Http2Headers.PseudoHeaderName.hasPseudoHeaderFormat(header.getKey())) {
        to.add(header.getKey(), Http2Fields.trim(header.getValue()));
      }
    }
    if (bytes > Connection.MAX_HEADER_BYTES) {
      throw new TooLongHttpHeaderException();
    }
    if (to.contains(CONTENT_LENGTH) && Long.parseLong(to.get(CONTENT_LENGTH)) < 0) {
      throw new IllegalArgumentException("The length is negative");
    }
    return to;
  }
}
