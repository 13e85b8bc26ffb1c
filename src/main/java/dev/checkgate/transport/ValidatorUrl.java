package dev.checkgate.transport;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import reactor.netty.transport.AddressUtils;

/**
 * Where a validator is and what it speaks.
 *
 * @param name the URL without its query, which may hold a key; for logs and metrics
 * @param target what to request: {@code h2c} is {@code http} on the wire
 */
public record ValidatorUrl(String name, Protocol protocol, URI target) {

  public enum Protocol {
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
    if (!authority.matches("(\\[.+]|[\\w.-]+)(:\\d{1,5})?") || url.getPort() > 65535) {
      throw new IllegalArgumentException("has a malformed host or port");
    }
    Protocol protocol = Protocol.valueOf(scheme.toUpperCase(Locale.ROOT));
    String place = "://" + authority + (url.getRawPath().isEmpty() ? "/" : url.getRawPath());
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    String wireScheme = protocol == Protocol.H2C ? "http" : scheme;
    return new ValidatorUrl(scheme + place, protocol, URI.create(wireScheme + place + query));
  }

  /** Unresolved, so that each new connection asks DNS. */
  InetSocketAddress address() {
    // URI.getHost() is null for a name with an underscore, as containers often have.
    return AddressUtils.parseAddress(
        target.getRawAuthority(), protocol == Protocol.HTTPS ? 443 : 80);
  }

  /** The target, with a caller's query after the operator's own. */
  URI with(@Nullable String query) {
    if (query == null) {
      return target;
    }
    return URI.create(target + (target.getRawQuery() == null ? "?" : "&") + query);
  }
}
