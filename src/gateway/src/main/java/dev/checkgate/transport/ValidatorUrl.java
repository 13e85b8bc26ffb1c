package dev.checkgate.transport;

import dev.checkgate.io.HostAndPort;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Where a validator is and what it speaks.
 *
 * @param name the URL without its query, which may hold a key; for logs and metrics
 * @param target what to request: {@code h2c} is {@code http} on the wire
 * @param proxy null if it is called directly
 */
public record ValidatorUrl(
    String name, Scheme scheme, URI target, HostAndPort place, @Nullable OutboundProxy proxy) {

  /** HTTP/1.1, HTTP/2 with prior knowledge, or either over TLS. */
  public enum Scheme {
    HTTP,
    H2C,
    HTTPS
  }

  /** The messages leave the URL out: it may hold a credential. */
  public static ValidatorUrl parse(String text) {
    if (!text.contains("://")) {
      throw new IllegalArgumentException(
          "has no scheme. Put http:// before it for HTTP/1.1, h2c:// for plain HTTP/2, or https://");
    }
    URI url;
    try {
      url = new URI(text.strip());
    } catch (URISyntaxException malformed) {
      throw new IllegalArgumentException("is not a URL: " + malformed.getReason());
    }
    String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
    String authority = url.getRawAuthority();
    if (!scheme.matches("http|h2c|https") || authority == null) {
      throw new IllegalArgumentException("must start with http://, h2c:// or https:// and a host");
    }
    if (authority.contains("@")) {
      throw new IllegalArgumentException("holds a user name, which would not be sent");
    }

    Scheme known = Scheme.valueOf(scheme.toUpperCase(Locale.ROOT));
    String location = "://" + authority + (url.getRawPath().isEmpty() ? "/" : url.getRawPath());
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    String wireScheme = known == Scheme.H2C ? "http" : scheme;
    URI target = URI.create(wireScheme + location + query);
    return new ValidatorUrl(scheme + location, known, target, HostAndPort.of(target), null);
  }

  public ValidatorUrl through(@Nullable OutboundProxy other) {
    return new ValidatorUrl(name, scheme, target, place, other);
  }

  /** The host that the gateway connects to. A proxy resolves the validator's name itself. */
  public String firstHop() {
    return (proxy == null ? place : proxy.place()).host();
  }
}
