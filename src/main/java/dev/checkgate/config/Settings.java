package dev.checkgate.config;

import dev.checkgate.route.Classifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * All that the operator has said, read and checked. The other beans are built from this one.
 *
 * @param routes at least one; the default route comes first if there is one
 * @param classifiers by the name of the route
 */
public record Settings(
    CheckgateProperties properties,
    List<RouteSettings> routes,
    Map<String, Classifier> classifiers,
    String name,
    Ports ports,
    Tls tls) {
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
          new ArrayList<>(NamedRoutes.read(properties.routes().keySet(), environment));
      if (topLevel.hasSource() || routes.isEmpty()) {
        routes.add(0, RouteSettings.topLevel(topLevel));
      } else {
        problems.addAll(SettingsRules.withoutDefaultRoute(Binders.of(environment)));
      }
      problems.addAll(SettingsRules.problems(properties, routes));
      Ports ports = Ports.read(environment);
      Map<String, Classifier> classifiers = new HashMap<>();
      routes.forEach(
          route ->
              classifiers.put(route.name(), Classifiers.of(route, ports.asksForCertificates())));
      if (problems.isEmpty()) {
        String name =
            InstanceVariables.backendName(environment.getProperty(InstanceVariables.BACKEND_NAME));
        return new Settings(
            properties,
            List.copyOf(routes),
            Map.copyOf(classifiers),
            name,
            ports,
            Tls.of(ports.ssl(), routes, bundles));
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
