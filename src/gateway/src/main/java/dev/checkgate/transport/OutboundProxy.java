package dev.checkgate.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.io.HostAndPort;
import io.netty.channel.ChannelHandler;
import io.netty.handler.proxy.HttpProxyHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;

/** An HTTP proxy that opens CONNECT tunnels to validators. */
public record OutboundProxy(HostAndPort place, @Nullable String user, String password) {
  private static final Pattern URL =
      Pattern.compile("(?i:http)://(?:([^:/?@]*)(?::([^/?]*))?@)?([^/@]+)/?");

  /** The messages leave the URL out: it may hold a password. */
  public static OutboundProxy parse(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "must be http://[user:password@]host:port, with the password percent-encoded");
    }
    return new OutboundProxy(
        HostAndPort.parse(parts.group(3), 80),
        parts.group(1) == null ? null : decoded(parts.group(1)),
        parts.group(2) == null ? "" : decoded(parts.group(2)));
  }

  private static String decoded(String part) {
    try {
      return UriUtils.decode(part, UTF_8);
    } catch (IllegalArgumentException quotesIt) {
      throw new IllegalArgumentException("has a % that starts no escape. Write it as %25");
    }
  }

  /** Turns a channel's connect into a tunnel through this address of the proxy. */
  ChannelHandler tunnelAt(InetAddress address) {
    var at = new InetSocketAddress(address, place.port());
    return user == null ? new HttpProxyHandler(at) : new HttpProxyHandler(at, user, password);
  }

  @Override
  public String toString() {
    return place.toString();
  }
}
