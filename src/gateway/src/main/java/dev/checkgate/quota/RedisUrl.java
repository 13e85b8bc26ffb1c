package dev.checkgate.quota;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.io.HostAndPort;
import io.lettuce.core.RedisURI;
import java.net.URL;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/**
 * Reads the Redis URL. Lettuce's parser quotes it in errors, and may take a password for a host.
 */
public final class RedisUrl {
  private static final Pattern URL =
      Pattern.compile(
"""
redis(?<tls>s)?://
(?: (?<login> (?:[\\w\\-.~!$&'()*+,;=:] | %\\p{XDigit}{2})++ ) @ )?
(?<place> [^/@]+ )
(?: / (?<database> \\d{1,5} )? )?
""",
          Pattern.COMMENTS);

  private RedisUrl() {}

  /**
   * Parses the URL.
   *
   * @throws IllegalArgumentException if it is malformed; the message does not quote it
   */
  public static RedisURI parse(String url) {
    Matcher parts = URL.matcher(url);
    try {
      if (parts.matches()) {
        return build(parts);
      }
    } catch (IllegalArgumentException malformed) {
      // Reported below, in the same words.
    }
    throw new IllegalArgumentException(
        "must be redis://[user:password@]host[:port][/database], or rediss:// for TLS, with"
            + " the password percent-encoded");
  }

  private static RedisURI build(Matcher parts) {
    HostAndPort place = HostAndPort.parse(parts.group("place"), RedisURI.DEFAULT_REDIS_PORT);
    var address =
        RedisURI.Builder.redis(place.host(), place.port())
            .withSsl(parts.group("tls") != null)
            .withDatabase(
                Integer.parseInt(Objects.requireNonNullElse(parts.group("database"), "0")));
    String login = parts.group("login");
    if (login != null) {
      int colon = login.indexOf(':');
      char[] password = StringUtils.uriDecode(login.substring(colon + 1), UTF_8).toCharArray();
      if (colon > 0) {
        address.withAuthentication(
            StringUtils.uriDecode(login.substring(0, colon), UTF_8), password);
      } else if (password.length > 0) {
        address.withPassword(password);
      }
    }
    return address.build();
  }
}
