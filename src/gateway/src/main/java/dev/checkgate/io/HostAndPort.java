package dev.checkgate.io;

import io.netty.util.NetUtil;
import java.net.URI;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The host and port of a URL. {@link URI#getHost} gives up on a name with an underscore, as
 * containers often have.
 *
 * @param host without the brackets of an IPv6 address
 */
public record HostAndPort(String host, int port) {
  private static final Pattern AUTHORITY =
      Pattern.compile("(?:\\[([^\\]]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

  /**
   * Parses {@code host} or {@code host:port}.
   *
   * @throws IllegalArgumentException if it is malformed; the message does not quote it
   */
  public static HostAndPort parse(String authority, int defaultPort) {
    Matcher parts = AUTHORITY.matcher(authority);
    if (parts.matches()) {
      int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
      String ipv6 = parts.group(1);
      if (port >= 1 && port <= 65535 && (ipv6 == null || NetUtil.isValidIpV6Address(ipv6))) {
        return new HostAndPort(ipv6 == null ? parts.group(2) : ipv6, port);
      }
    }
    throw new IllegalArgumentException("has a malformed host or port");
  }

  public static HostAndPort of(URI url) {
    return parse(
        Objects.toString(url.getRawAuthority(), ""), "https".equals(url.getScheme()) ? 443 : 80);
  }
}
