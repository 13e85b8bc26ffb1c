package dev.checkgate.config;

import static dev.checkgate.config.InstanceVariables.BACKEND_NAME;
import static dev.checkgate.config.InstanceVariables.LISTEN_ADDR;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.StringUtils;

/**
 * All that the operator has said, read and checked.
 *
 * @param management null if the management port is turned off
 */
public record Setup(
    Settings settings,
    String name,
    InetSocketAddress traffic,
    @Nullable InetSocketAddress management,
    Tls tls) {

  /**
   * Reads flags, variables and files.
   *
   * @throws StartupException with one line for each key that is wrong
   */
  public static Setup read(ConfigurableEnvironment environment, SslBundles bundles) {
    List<String> problems = new ArrayList<>(UnknownKeys.problems(environment));
    try {
      Binder binder = Binder.get(environment);
      Settings settings = binder.bindOrCreate("checkgate", Settings.class);
      problems.addAll(SettingsRules.problems(settings));
      String listen = environment.getProperty(LISTEN_ADDR, "");
      for (String key : List.of("server.port", "server.address")) {
        // Kubernetes sets SERVER_PORT to a tcp:// URL beside a service named server.
        if (listen.isBlank() && !environment.getProperty(key, "tcp://").startsWith("tcp://")) {
          problems.add(key + " is not read. Set LISTEN_ADDR to host:port or :port.");
        }
      }
      var traffic = address(LISTEN_ADDR, listen.isBlank() ? ":9000" : listen);
      var management = management(binder);
      if (problems.isEmpty()) {
        String name = InstanceVariables.backendName(environment.getProperty(BACKEND_NAME));
        return new Setup(settings, name, traffic, management, Tls.read(binder, settings, bundles));
      }
    } catch (BindException unreadable) {
      problems.add(describe(unreadable));
    } catch (StartupException malformed) {
      problems.add(String.valueOf(malformed.getMessage()));
    }
    throw new StartupException(String.join("\n", problems));
  }

  /** Reads these properties and nothing else. */
  public static Setup of(Map<String, Object> properties, SslBundles bundles) {
    var environment = new AbstractEnvironment() {};
    environment.getPropertySources().addFirst(new MapPropertySource("given", properties));
    ConfigurationPropertySources.attach(environment);
    return read(environment, bundles);
  }

  /** The URL that callers post to, given where they reach the traffic port. */
  public String checkUrl(String authority) {
    return (tls.callers() == null ? "http://" : "https://") + authority + settings.path();
  }

  private static @Nullable InetSocketAddress management(Binder binder) {
    int port = binder.bind("management.server.port", Integer.class).orElseGet(() -> 9001);
    String host =
        binder.bind("management.server.address", String.class).orElseGet(() -> "127.0.0.1");
    boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
    return port == -1
        ? null
        : address(
            "management.server.address and .port",
            (bareIpv6 ? "[" + host + "]" : host) + ":" + port);
  }

  private static InetSocketAddress address(String key, String text) {
    try {
      return InstanceVariables.address(text);
    } catch (IllegalArgumentException malformed) {
      throw new StartupException(key + ": " + malformed.getMessage() + ".");
    }
  }

  private static String describe(BindException unreadable) {
    Class<?> type = unreadable.getTarget().getType().toClass();
    String wanted =
        switch (StringUtils.uncapitalize(type.getSimpleName())) {
          case "duration" -> "a time such as 250ms or 3s";
          case "dataSize" -> "a size such as 64KB or 1MB";
          case "int", "integer" -> "a whole number";
          case "boolean" -> "true or false";
          case "response" -> "passthrough or envelope";
          case "set", "ending" -> "some of answered, refused, degraded and abandoned";
          default -> "";
        };
    var given = unreadable.getProperty();
    return wanted.isEmpty() || given == null
        ? unreadable.getName()
            + ": "
            + NestedExceptionUtils.getMostSpecificCause(unreadable).getMessage()
        : unreadable.getName() + " must be " + wanted + ", not '" + given.getValue() + "'.";
  }
}
