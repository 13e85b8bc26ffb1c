package dev.checkgate.config;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * All that the operator has said, read and checked. The other beans are built from this one.
 *
 * @param routes at least one; the default route comes first if there is one
 */
public record Settings(
    CheckgateProperties properties, List<RouteSettings> routes, String name, Ports ports, Tls tls) {
  /**
   * Checks the bound properties and reads the rest.
   *
   * @throws StartupException with one line for each key that is wrong
   */
  static Settings of(
      CheckgateProperties properties,
      RouteProperties topLevel,
      ConfigurableEnvironment environment,
      SslBundles bundles) {
    List<String> problems = new ArrayList<>(UnknownKeys.problems(environment));
    try {
      List<RouteSettings> routes =
          new ArrayList<>(RouteSettings.named(properties.routes().keySet(), environment));
      if (topLevel.hasSource() || routes.isEmpty()) {
        routes.add(0, RouteSettings.topLevel(topLevel));
      } else {
        problems.addAll(SettingsRules.withoutDefaultRoute(Binders.of(environment)));
      }
      problems.addAll(SettingsRules.problems(properties, routes));
      Ports ports = Ports.read(environment);
      if (problems.isEmpty()) {
        String name =
            InstanceVariables.backendName(environment.getProperty(InstanceVariables.BACKEND_NAME));
        return new Settings(
            properties, List.copyOf(routes), name, ports, Tls.of(ports.ssl(), routes, bundles));
      }
    } catch (StartupException malformed) {
      problems.add(String.valueOf(malformed.getMessage()));
    }
    throw new StartupException(String.join("\n", problems));
  }

  /** A URL of the first route, given where callers reach the traffic port. */
  public String checkUrl(String authority) {
    return (tls.callers() == null ? "http://" : "https://")
        + authority
        + routes.get(0).path().example();
  }

  /** The checks in flight that the traffic port is sized for: one route full beside another. */
  int maxConcurrent() {
    return routes.stream()
        .map(route -> route.properties().bulkhead().maxConcurrent())
        .sorted(Comparator.reverseOrder())
        .limit(2)
        .reduce(0, Integer::sum);
  }

  Duration longestSla() {
    return routes.stream()
        .map(route -> route.properties().sla())
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }
}
