package dev.checkgate.settings;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Finds the keys and variables that look meant for the gateway and that nothing would read. Boot's
 * {@code ignoreUnknownFields = false} skips variables and system properties, misses a key that
 * lacks the prefix, and suggests nothing.
 */
final class UnknownKeys {
  private static final String PREFIX = "checkgate";

  /** What Kubernetes adds for a service named checkgate, or checkgate-something. */
  private static final Pattern KUBERNETES =
      Pattern.compile("CHECKGATE_(PORT.*|SERVICE_.*|\\w+_(SERVICE_(HOST|PORT.*)|PORT_\\d+_.*))");

  /** The route that a key or a variable is about, with or without the prefix. */
  private static final Pattern ROUTE =
      Pattern.compile("(?i:(?:checkgate\\.)?routes\\.([^.]+)|CHECKGATE_ROUTES_([^_]+)).*");

  private static final List<String> OF_ROUTE = keysOf("", RouteProperties.class);

  private static final List<String> KNOWN =
      Stream.of(
              keysOf(PREFIX + ".", RouteProperties.class),
              keysOf(PREFIX + ".", CheckgateProperties.class),
              keysOf("server.", Ports.Server.class),
              keysOf("management.", Ports.Management.class),
              keysOf(TracingSettings.OTLP + ".", TracingSettings.Otlp.class),
              keysOf(TracingSettings.SAMPLING + ".", TracingSettings.Sampling.class))
          .flatMap(List::stream)
          .flatMap(key -> key.equals("server.ssl") ? Ports.SSL_KEYS.stream() : Stream.of(key))
          .toList();

  private UnknownKeys() {}

  static List<String> known() {
    return KNOWN;
  }

  /** The keys that each route has, without a prefix. */
  static List<String> ofRoute() {
    return OF_ROUTE;
  }

  /**
   * The keys that a name could be meant for: those of the route that it names, or else the rest.
   */
  private static List<String> candidatesFor(String name) {
    Matcher route = ROUTE.matcher(name);
    if (!route.matches()) {
      return KNOWN;
    }
    String routeName = route.group(1) != null ? route.group(1) : route.group(2);
    return OF_ROUTE.stream().map(key -> NamedRoutes.PREFIX + "." + routeName + "." + key).toList();
  }

  static List<String> problems(ConfigurableEnvironment environment) {
    List<String> problems = new ArrayList<>();
    for (var source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> listed) {
        boolean variables = source instanceof SystemEnvironmentPropertySource;
        // Variables and system properties also hold what is meant for other programs.
        boolean shared =
            variables
                || source
                    .getName()
                    .equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        for (String name : listed.getPropertyNames()) {
          boolean variable = variables && !name.contains(".");
          String value = Objects.toString(source.getProperty(name), "");
          if (variable ? isUnknownVariable(name, value) : isUnknownKey(name, value, shared)) {
            problems.add(name + " is not a setting." + hint(name, variable));
          }
        }
      }
    }
    return problems;
  }

  private static boolean isUnknownKey(String name, String value, boolean shared) {
    var key = key(name);
    boolean ours =
        isUnder(PREFIX, key) || (!shared && (isUnder("server", key) || isUnder("management", key)));
    if (!ours) {
      return !shared
          && candidatesFor(name).stream()
              .anyMatch(known -> isOrIsIn(known, key(PREFIX + "." + name)));
    }
    return candidatesFor(name).stream()
        // YAML gives a section with nothing under it as an empty key.
        .noneMatch(
            known -> isOrIsIn(known, key) || (value.isEmpty() && key.isAncestorOf(key(known))));
  }

  private static boolean isOrIsIn(String known, ConfigurationPropertyName key) {
    return key(known).equals(key) || (HeaderSettings.isSection(known) && isUnder(known, key));
  }

  private static ConfigurationPropertyName key(String name) {
    return ConfigurationPropertyName.adapt(name.replaceFirst("\\[\\d+]$", ""), '.');
  }

  private static boolean isUnder(String prefix, ConfigurationPropertyName key) {
    return key(prefix).isAncestorOf(key);
  }

  private static boolean isUnknownVariable(String name, String value) {
    String variable = name.toUpperCase(Locale.ROOT).replaceFirst("_\\d+_?$", "");
    return variable.startsWith("CHECKGATE_")
        && !KUBERNETES.matcher(name).matches()
        && !(name.endsWith("_PORT") && value.startsWith("tcp://"))
        // The two spellings that Spring Boot reads.
        && candidatesFor(name).stream()
            .noneMatch(
                key ->
                    variable.equals(variable(key))
                        || (HeaderSettings.isSection(key)
                            && variable.startsWith(variable(key) + "_"))
                        || variable.equals(variable(key.replace("-", ""))));
  }

  private static String variable(String key) {
    return key.replaceAll("[.-]", "_").toUpperCase(Locale.ROOT);
  }

  /** Names the key that starts and ends like the unknown one, but for a letter or two. */
  private static String hint(String name, boolean variable) {
    if (name.contains(".fallback.body")) {
      return " In YAML, put the fallback's JSON in single quotes.";
    }
    if (name.startsWith("server.") || name.startsWith("management.")) {
      String section = name.substring(0, name.indexOf('.') + 1);
      return KNOWN.stream()
          .filter(key -> key.startsWith(section))
          .collect(Collectors.joining(", ", " The gateway reads only ", "."));
    }
    String meant = variable || isUnder(PREFIX, key(name)) ? name : PREFIX + "." + name;
    return candidatesFor(name).stream()
        .filter(
            key ->
                likeness(key, meant) >= Math.max(PREFIX.length() + 3, letters(meant).length() - 2))
        .max(Comparator.comparingInt(key -> likeness(key, meant)))
        .map(key -> " Did you mean " + (variable ? variable(key) : key) + "?")
        .orElse("");
  }

  private static int likeness(String key, String name) {
    StringBuilder one = letters(key);
    StringBuilder other = letters(name);
    return sharedStart(one, other) + sharedStart(one.reverse(), other.reverse());
  }

  private static int sharedStart(StringBuilder one, StringBuilder other) {
    int differsAt = Arrays.mismatch(one.chars().toArray(), other.chars().toArray());
    return differsAt < 0 ? one.length() : differsAt;
  }

  private static StringBuilder letters(String name) {
    return new StringBuilder(name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", ""));
  }

  private static List<String> keysOf(String prefix, Class<?> section) {
    List<String> keys = new ArrayList<>();
    for (RecordComponent part : section.getRecordComponents()) {
      String key = prefix + DataObjectPropertyName.toDashedForm(part.getName());
      keys.addAll(part.getType().isRecord() ? keysOf(key + ".", part.getType()) : List.of(key));
    }
    return keys;
  }
}
