package dev.checkgate.settings;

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

/** Reads the routes under {@code checkgate.routes}, and fills in what they inherit. */
final class NamedRoutes {
  static final String PREFIX = "checkgate.routes";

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

  private NamedRoutes() {}

  /** Reads the named routes, in the order of their names. */
  static List<RouteSettings> read(Set<String> names, ConfigurableEnvironment environment) {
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
          PREFIX + "." + one + " and " + other + " differ only in dashes. Rename one of them.");
    }
    return one.contains("-") ? one : other;
  }

  private static RouteSettings named(String name, ConfigurableEnvironment environment) {
    if (!name.matches("[a-z0-9][a-z0-9-]{0,62}") || name.equals(RouteSettings.DEFAULT)) {
      throw new StartupException(
          PREFIX
              + "."
              + name
              + " needs another name: up to 63 lower-case letters, digits and dashes, and not 'default'.");
    }
    String bound = PREFIX + "." + bare(name);
    Binder given = Binders.of(environment);
    if (read(given, bound, "path") == null) {
      throw new StartupException(
          PREFIX
              + "."
              + name
              + ".path is not set. A named route needs one, such as /"
              + name
              + ".");
    }
    var values = new MapConfigurationPropertySource();
    Set<String> inherited = new HashSet<>();
    for (String key : INHERITED) {
      List<String> own = read(given, bound, key);
      List<String> top = read(given, RouteSettings.TOP_LEVEL, key);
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
        PREFIX + "." + name,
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
}
