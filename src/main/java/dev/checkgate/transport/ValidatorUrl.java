package dev.checkgate.transport;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a validator is and what it speaks.
 *
 * @param name the URL without its query, which may hold a key; for logs and metrics
 * @param target what to request: {@code h2c} is {@code http} on the wire
 */
public record ValidatorUrl(String name, Scheme scheme, URI target) {

  private static final Pattern PORT = Pattern.compile(":(\\d+)$");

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
    if (!authority.matches("(\\[.+]|[\\w.-]+)(:\\d{1,5})?")) {
      throw new IllegalArgumentException("has a malformed host or port");
    }
    Scheme known = Scheme.valueOf(scheme.toUpperCase(Locale.ROOT));
    String place = "://" + authority + (url.getRawPath().isEmpty() ? "/" : url.getRawPath());
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    String wireScheme = known == Scheme.H2C ? "http" : scheme;
    var parsed = new ValidatorUrl(scheme + place, known, URI.create(wireScheme + place + query));
    if (parsed.port() < 1 || parsed.port() > 65535) {
      throw new IllegalArgumentException("has a malformed host or port");
    }
    return parsed;
  }

  /** Without brackets. URI.getHost() is null for a name with an underscore, as containers have. */
  public String host() {
    return PORT.matcher(target.getRawAuthority()).replaceFirst("").replaceAll("[\\[\\]]", "");
  }

  int port() {
    Matcher given = PORT.matcher(target.getRawAuthority());
    return given.find() ? Integer.parseInt(given.group(1)) : scheme == Scheme.HTTPS ? 443 : 80;
  }

  /** The target, with a caller's query after the operator's own. */
  URI with(@Nullable String query) {
    if (query == null) {
      return target;
    }
    return URI.create(target + (target.getRawQuery() == null ? "?" : "&") + query);
  }
}
