package dev.checkgate.config;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Finds the keys and variables that look like ours and that nothing would read. */
final class UnknownKeys {
  /** What Kubernetes adds for a service named checkgate, or checkgate-something. */
  private static final Pattern KUBERNETES =
      Pattern.compile("CHECKGATE_(PORT.*|SERVICE_.*|\\w+_(SERVICE_(HOST|PORT.*)|PORT_\\d+_.*))");

  private static final List<String> KNOWN = keysOf("checkgate", CheckgateProperties.class);

  private UnknownKeys() {}

  static List<String> known() {
    return KNOWN;
  }

  static List<String> problems(ConfigurableEnvironment environment) {
    List<String> problems = new ArrayList<>();
    for (var source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> listed) {
        for (String name : listed.getPropertyNames()) {
          boolean variable =
              source instanceof SystemEnvironmentPropertySource && !name.contains(".");
          String value = Objects.toString(source.getProperty(name), "");
          if (variable ? isUnknownVariable(name, value) : isUnknownKey(name, value)) {
            problems.add(name + " is not a setting." + hint(name, variable));
          }
        }
      }
    }
    return problems;
  }

  private static boolean isUnknownKey(String name, String value) {
    var key = ConfigurationPropertyName.adapt(name.replaceFirst("\\[\\d+]$", ""), '.');
    return ConfigurationPropertyName.of("checkgate").isAncestorOf(key)
        && KNOWN.stream()
            .map(ConfigurationPropertyName::of)
            // YAML gives a section with nothing under it as an empty key.
            .noneMatch(known -> known.equals(key) || (value.isEmpty() && key.isAncestorOf(known)));
  }

  private static boolean isUnknownVariable(String name, String value) {
    String variable = name.toUpperCase(Locale.ROOT).replaceFirst("_\\d+_?$", "");
    return variable.startsWith("CHECKGATE_")
        && !KUBERNETES.matcher(name).matches()
        && !(name.endsWith("_PORT") && value.startsWith("tcp://"))
        // The two spellings that Spring Boot reads.
        && KNOWN.stream()
            .noneMatch(
                key ->
                    variable.equals(variable(key))
                        || variable.equals(variable(key.replace("-", ""))));
  }

  private static String variable(String key) {
    return key.replaceAll("[.-]", "_").toUpperCase(Locale.ROOT);
  }

  /** Names the key that starts and ends most like the unknown one. */
  private static String hint(String name, boolean variable) {
    if (name.startsWith("checkgate.fallback.body")) {
      return " In YAML, put the fallback's JSON in single quotes.";
    }
    return KNOWN.stream()
        .filter(key -> likeness(key, name) > "checkgate".length() + 2)
        .max(Comparator.comparingInt(key -> likeness(key, name)))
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
      String key = prefix + "." + DataObjectPropertyName.toDashedForm(part.getName());
      keys.addAll(part.getType().isRecord() ? keysOf(key, part.getType()) : List.of(key));
    }
    return keys;
  }
}
