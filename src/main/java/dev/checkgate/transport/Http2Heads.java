package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.HOST;

import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import java.util.Map;

/** Turns a request's head into HTTP/2's form, and an answer's head back. */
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
        // HTTP/2 forbids space around a value, and the validator would reset the stream.
        headers.add(name, AsciiString.trim(entry.getValue()));
      }
    }
    return headers;
  }

  /**
   * Validates the values, which the codec does not.
   *
   * @throws IllegalArgumentException if the head is malformed
   */
  static HttpResponse ofResponse(Http2Headers headers) {
    int status = Integer.parseInt(String.valueOf(headers.status()));
    if (status < 100 || status > 999) {
      throw new IllegalArgumentException("The status is out of range");
    }
    var head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
    for (Map.Entry<CharSequence, CharSequence> header : headers) {
      if (!Http2Headers.PseudoHeaderName.hasPseudoHeaderFormat(header.getKey())) {
        head.headers().add(header.getKey(), header.getValue());
      }
    }
    return head;
  }
}
