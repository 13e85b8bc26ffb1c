package dev.checkgate.transport;

import dev.checkgate.io.HostAndPort;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;

/**
 * Where a validator is and what it speaks.
 *
 * @param name the URL without its query, which may hold a key; for logs and metrics
 * @param target what to request: {@code h2c} is {@code http} on the wire
 */
public record ValidatorUrl(String name, Scheme scheme, URI target, HostAndPort place) {

  /** HTTP/1.1, HTTP/2 with prior knowledge, or either over TLS. */
  public enum Scheme {
    HTTP,
    H2C,
    HTTPS
  }

  /** The messages leave the URL out: it may hold a credential. */
  public static ValidatorUrl parse(String text) {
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
    return new ValidatorUrl(scheme + location, known, target, HostAndPort.of(target));
  }
}
