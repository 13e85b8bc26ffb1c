package dev.checkgate.settings;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.web.server.Ssl;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.unit.DataSize;
import reactor.netty.ChannelBindException;

/**
 * Where and how the gateway listens: Spring Boot's {@code server.*} and {@code management.*} keys.
 *
 * @param management null if the management port is turned off
 */
public record Ports(
    InetSocketAddress traffic,
    int maxHeaderBytes,
    Duration idleTimeout,
    @Nullable Ssl ssl,
    @Nullable InetSocketAddress management) {
  static final List<String> SSL_KEYS =
      List.of("server.ssl.bundle", "server.ssl.client-auth", "server.ssl.enabled");

  private static final int DEFAULT_PORT = 9000;

  /**
   * The keys that work. The defaults are longer than a cloud balancer keeps an idle connection, and
   * below the 16 KB of headers at which common servers drop an HTTP/2 connection.
   *
   * @param port text, because Kubernetes sets SERVER_PORT to a URL beside a service named server
   */
  record Server(
      @DefaultValue("") String port,
      @DefaultValue("") String address,
      @DefaultValue("12KB") DataSize maxHttpRequestHeaderSize,
      @DefaultValue Netty netty,
      @Nullable Ssl ssl) {}

  record Netty(@DefaultValue("11m") Duration idleTimeout) {}

  record Management(@DefaultValue ManagementPort server) {}

  record ManagementPort(
      @DefaultValue("9001") int port, @DefaultValue("127.0.0.1") String address) {}

  static Ports read(ConfigurableEnvironment environment) {
    Binder binder = Binders.of(environment);
    Server server = binder.bindOrCreate("server", Server.class);
    ManagementPort management = binder.bindOrCreate("management", Management.class).server();
    long headerBytes = server.maxHttpRequestHeaderSize().toBytes();
    if (headerBytes < 1024 || headerBytes > 1 << 20) {
      throw new StartupException("server.max-http-request-header-size must be from 1KB to 1MB.");
    }
    Duration idle = server.netty().idleTimeout();
    if (idle.toMillis() <= 0) {
      throw new StartupException("server.netty.idle-timeout must be above zero.");
    }
    return new Ports(
        traffic(environment.getProperty(InstanceVariables.LISTEN_ADDR, ""), server),
        (int) headerBytes,
        idle,
        server.ssl(),
        management.port() == -1
            ? null
            : address(
                "management.server.address and .port",
                management.address(),
                "" + management.port()));
  }

  private static InetSocketAddress traffic(String listen, Server server) {
    String port = server.port().startsWith("tcp://") ? "" : server.port().strip().replace("_", "");
    String host = server.address().strip();
    var given =
        address("server.address and server.port", host, port.isEmpty() ? "" + DEFAULT_PORT : port);
    if (listen.isBlank()) {
      return given;
    }
    InetSocketAddress whole = address(InstanceVariables.LISTEN_ADDR, listen);
    if (!port.isEmpty() && given.getPort() != whole.getPort()) {
      throw new StartupException("server.port contradicts LISTEN_ADDR. Set only one of them.");
    }
    if (!host.isEmpty() && !given.getAddress().equals(whole.getAddress())) {
      throw new StartupException("server.address contradicts LISTEN_ADDR. Set only one of them.");
    }
    return whole;
  }

  private static InetSocketAddress address(String key, String host, String port) {
    boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
    return address(key, (bareIpv6 ? "[" + host.strip() + "]" : host.strip()) + ":" + port);
  }

  private static InetSocketAddress address(String key, String text) {
    try {
      return InstanceVariables.address(text);
    } catch (IllegalArgumentException malformed) {
      throw new StartupException(key + ": " + malformed.getMessage() + ".");
    }
  }

  public boolean asksForCertificates() {
    return ssl != null
        && ssl.isEnabled()
        && Ssl.ClientAuth.map(ssl.getClientAuth(), false, true, true);
  }

  /** Binds a server, and names the key to change if that fails. */
  public static <T> T listen(String key, Supplier<T> bind) {
    try {
      return bind.get();
    } catch (ChannelBindException taken) {
      throw new StartupException(
          "%s: cannot listen on %s:%d. The port is taken, or the address is not this machine's."
              .formatted(key, taken.localHost(), taken.localPort()));
    }
  }
}
