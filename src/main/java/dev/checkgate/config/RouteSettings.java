package dev.checkgate.config;

import dev.checkgate.route.Methods;
import dev.checkgate.route.RoutePath;
import dev.checkgate.transport.ValidatorUrl;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * One route's settings, with what it inherits filled in.
 *
 * @param prefix the start of its keys, such as {@code checkgate.routes.policy}
 */
record RouteSettings(String name, String prefix, RouteProperties properties) {
  static final String DEFAULT = "default";
  static final String TOP_LEVEL = "checkgate";
  static final String NAMED = "checkgate.routes";

  /** The times and limits, which a named route takes from the top level unless it has its own. */
  static final List<String> INHERITED =
      List.of(
          "sla",
          "max-body",
          "validator.timeout",
          "validator.idle-timeout",
          "bulkhead.max-concurrent",
          "bulkhead.max-wait",
          "bulkhead.adaptive",
          "rate-limit.per-second",
          "rate-limit.burst",
          "rate-limit.redis-url",
          "rate-limit.instances",
          "blocking.threads");

  static RouteSettings topLevel(RouteProperties properties) {
    return new RouteSettings(DEFAULT, TOP_LEVEL, properties);
  }

  /** Reads the named routes, in the order of their names. */
  static List<RouteSettings> named(Set<String> names, ConfigurableEnvironment environment) {
    // A variable cannot have the dashes of a file's name for the same route.
    Map<String, String> byBareName = new TreeMap<>();
    names.forEach(
        name ->
            byBareName.merge(bare(name), name, (one, other) -> one.contains("-") ? one : other));
    return byBareName.values().stream().map(name -> named(name, environment)).toList();
  }

  private static RouteSettings named(String name, ConfigurableEnvironment environment) {
    if (!name.matches("[a-z0-9][a-z0-9-]{0,62}") || name.equals(DEFAULT)) {
      throw new StartupException(
          NAMED
              + "."
              + name
              + " needs another name: up to 63 lower-case letters, digits and dashes, and not 'default'.");
    }
    String bound = NAMED + "." + bare(name);
    Binder given = Binders.of(environment);
    var inherited = new MapConfigurationPropertySource();
    for (String key : INHERITED) {
      given
          .bind(TOP_LEVEL + "." + key, String.class)
          .ifBound(value -> inherited.put(bound + "." + key, value));
    }
    return new RouteSettings(
        name,
        NAMED + "." + name,
        Binders.of(environment, inherited).bindOrCreate(bound, RouteProperties.class));
  }

  private static String bare(String name) {
    return name.replace("-", "");
  }

  String key(String rest) {
    return prefix + "." + rest;
  }

  boolean isDefault() {
    return name.equals(DEFAULT);
  }

  // These three are valid once SettingsRules has passed them.

  RoutePath path() {
    return RoutePath.parse(properties.path());
  }

  Methods methods() {
    return Methods.parse(properties.methods());
  }

  List<ValidatorUrl> urls() {
    return properties.validator().urls().stream().map(ValidatorUrl::parse).toList();
  }
}
