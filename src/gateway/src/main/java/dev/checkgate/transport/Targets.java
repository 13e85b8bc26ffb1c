package dev.checkgate.transport;

import dev.checkgate.check.Request;
import dev.checkgate.io.HostAndPort;
import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** Maps a check's path and query onto a validator's URL, and a redirect back onto the route. */
final class Targets {
  private final ValidatorUrl url;
  private final FixedQuery query;

  /** The URL's path, to which a subpath can be added. */
  private final String base;

  Targets(ValidatorUrl url) {
    this.url = url;
    this.query = new FixedQuery(url.target().getRawQuery());
    this.base = url.target().getRawPath().replaceFirst("/$", "");
  }

  URI of(Request check) {
    URI own = url.target();
    if (check.subpath().isEmpty() && check.query() == null) {
      return own;
    }
    return URI.create(
        own.getScheme()
            + "://"
            + own.getRawAuthority()
            + (check.subpath().isEmpty() ? own.getRawPath() : base + check.subpath())
            + after("?", query.before(check.query())));
  }

  /**
   * A Location under the validator's URL would lead the caller around the gateway, so it becomes
   * the route's path. Any other stays as it is: it may be a login page on the same host.
   */
  String forCaller(String location, Request check) {
    URI place = atValidator(location);
    if (place == null || !(place.getRawPath() + "/").startsWith(base + "/")) {
      return location;
    }
    String rest = place.getRawPath().substring(base.length());
    if (check.subpath().isEmpty() && rest.length() > 1) {
      return location;
    }
    String prefix = check.path().substring(0, check.path().length() - check.subpath().length());
    String path = prefix.replaceFirst("/$", "") + rest;
    // Two slashes would begin a host's name.
    return (path.isEmpty() ? "/" : path.startsWith("//") ? "/." + path : path)
        + after("?", query.takenOutOf(place.getRawQuery()))
        + after("#", place.getRawFragment());
  }

  private @Nullable URI atValidator(String location) {
    try {
      var place = new URI(location);
      HostAndPort named = HostAndPort.of(place);
      return named.port() == url.place().port() && named.host().equalsIgnoreCase(url.place().host())
          ? place
          : null;
    } catch (URISyntaxException | IllegalArgumentException relativeOrMalformed) {
      return null;
    }
  }

  private static String after(String mark, @Nullable String part) {
    return part == null ? "" : mark + part;
  }
}
