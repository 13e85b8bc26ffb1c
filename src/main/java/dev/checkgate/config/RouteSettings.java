package dev.checkgate.config;

import dev.checkgate.route.Methods;
import dev.checkgate.route.RoutePath;
import dev.checkgate.transport.ValidatorUrl;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * One route's settings, with what it inherits filled in.
 *
 * @param prefix the start of its keys, such as {@code checkgate.routes.policy}
 * @param inherited the keys whose values are the top level's
 */
record RouteSettings(
    String name, String prefix, RouteProperties properties, Set<String> inherited) {
  static final String DEFAULT = "default";
  static final String TOP_LEVEL = "checkgate";
  static final String NAMED = "checkgate.routes";

  /**
   * The times, limits and ranks, which a named route takes from the top level unless it has its
   * own.
   */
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
          "blocking.threads",
          "validator.hedge",
          "priority.header",
          "priority.critical.paths",
          "priority.critical.callers",
          "priority.sheddable.paths",
          "priority.sheddable.callers",
          "caller.header",
          "caller.reveal");

  /** For these an empty value means "off". For the others it means "unset". */
  private static final Pattern MAY_BE_OFF =
      Pattern.compile("priority.*|caller.header|rate-limit.(redis-url|instances)");

  static RouteSettings topLevel(RouteProperties properties) {
    return new RouteSettings(DEFAULT, TOP_LEVEL, properties, Set.of());
  }

  /** Reads the named routes, in the order of their names. */
  static List<RouteSettings> named(Set<String> names, ConfigurableEnvironment environment) {
    Map<String, String> byBareName = new TreeMap<>();
    for (String name : names) {
      byBareName.merge(bare(name), name, (one, other) -> ofOneRoute(one, other, environment));
    }
    return byBareName.values().stream().map(name -> named(name, environment)).toList();
  }

  /** Spring ignores dashes. That is welcome only in a variable, which cannot have them. */
  private static String ofOneRoute(String one, String other, ConfigurableEnvironment environment) {
    String start = "CHECKGATE_ROUTES_" + bare(one).toUpperCase(Locale.ROOT) + "_";
    boolean inVariable =
        environment.getPropertySources().stream()
            .filter(SystemEnvironmentPropertySource.class::isInstance)
            .flatMap(
                source -> Stream.of(((SystemEnvironmentPropertySource) source).getPropertyNames()))
            .anyMatch(variable -> variable.startsWith(start));
    if (!inVariable || one.contains("-") == other.contains("-")) {
      throw new StartupException(
          NAMED + "." + one + " and " + other + " differ only in dashes. Rename one of them.");
    }
    return one.contains("-") ? one : other;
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
    var values = new MapConfigurationPropertySource();
    Set<String> inherited = new HashSet<>();
    for (String key : INHERITED) {
      List<String> own = read(given, bound, key);
      List<String> top = read(given, TOP_LEVEL, key);
      boolean unset =
          own == null || (String.join("", own).isBlank() && !MAY_BE_OFF.matcher(key).matches());
      if (unset && top != null) {
        inherited.add(key);
        for (int i = 0; i < top.size(); i++) {
          values.put(bound + "." + key + (isList(key) ? "[" + i + "]" : ""), top.get(i));
        }
      }
    }
    return new RouteSettings(
        name,
        NAMED + "." + name,
        Binders.of(environment, values).bindOrCreate(bound, RouteProperties.class),
        inherited);
  }

  /** A key's entries, or its one value; null if it is not given. */
  private static @Nullable List<String> read(Binder binder, String prefix, String key) {
    String name = prefix + "." + key;
    return (isList(key)
            ? binder.bind(name, Bindable.listOf(String.class))
            : binder.bind(name, String.class).map(value -> List.of(value)))
        .orElse(null);
  }

  private static boolean isList(String key) {
    return key.endsWith(".paths") || key.endsWith(".callers");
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
