package dev.checkgate.tools.load.wire;

import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.ssl.SslContext;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where checks go and what they carry.
 *
 * @param connections the most to open, or 0 for the protocol's default
 * @param tls present exactly when the scheme is https
 */
public record Target(URI url, Request request, int connections, @Nullable SslContext tls) {

  /** A plain-text target that gets the default check. */
  public static Target of(URI url, int connections) {
    return new Target(
        url, Request.http(HttpMethod.POST, EmptyHttpHeaders.INSTANCE, null), connections, null);
  }

  /** The URL without its query, which may hold a credential. */
  public String label() {
    return url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath();
  }

  String pathAndQuery() {
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    return url.getRawQuery() == null ? path : path + "?" + url.getRawQuery();
  }
}
