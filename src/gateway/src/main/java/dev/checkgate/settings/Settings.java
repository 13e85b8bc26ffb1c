package dev.checkgate.settings;

import dev.checkgate.route.Classifier;
import dev.checkgate.tls.TlsContexts;
import dev.checkgate.transport.ValidatorUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.bind.Binder;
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
    Tls tls,
    TracingSettings tracing) {
  /**
   * Reads and checks the settings. It starts nothing and calls nobody.
   *
   * @throws StartupException with one line for each key that is wrong
   */
  public static Settings read(ConfigurableEnvironment environment, TlsContexts contexts) {
    Binder binder = Binders.of(environment);
    var properties = binder.bindOrCreate(RouteSettings.TOP_LEVEL, CheckgateProperties.class);
    var topLevel = binder.bindOrCreate(RouteSettings.TOP_LEVEL, RouteProperties.class);
    var tracing = TracingSettings.read(binder);
    List<String> problems = new ArrayList<>(UnknownKeys.problems(environment));
    try {
      List<RouteSettings> routes =
          new ArrayList<>(NamedRoutes.read(properties.routes().keySet(), environment));
      if (topLevel.hasSource() || routes.isEmpty()) {
        routes.add(0, RouteSettings.topLevel(topLevel));
      } else {
        problems.addAll(SettingsRules.withoutDefaultRoute(binder));
      }
      problems.addAll(SettingsRules.problems(properties, routes));
      problems.addAll(tracing.problems());
      problems.addAll(HeaderSettings.problemsAsWritten(environment));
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
            Tls.of(ports.ssl(), routes, contexts),
            tracing);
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
  public int maxConcurrent() {
    return routes.stream()
        .map(route -> route.properties().bulkhead().maxConcurrent())
        .sorted(Comparator.reverseOrder())
        .limit(2)
        .reduce(0, Integer::sum);
  }

  public Set<ValidatorUrl.Scheme> schemes() {
    return routes.stream()
        .flatMap(route -> route.urls().stream())
        .map(ValidatorUrl::scheme)
        .collect(Collectors.toSet());
  }

  /** A slow upload, the check, and a slow reader. */
  public Duration longestExchange() {
    return routes.stream()
        .map(route -> route.properties().sla())
        .max(Comparator.naturalOrder())
        .orElseThrow()
        .plus(properties.uploadTimeout().multipliedBy(2));
  }
}
