package dev.checkgate.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.env.DefaultPropertiesPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.SystemEnvironmentOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/** Finds the flag, variable or line that gave a key its value. */
final class Origins {
  private final List<ConfigurationPropertySource> sources = new ArrayList<>();

  Origins(ConfigurableEnvironment environment) {
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (!(source.getUnderlyingSource() instanceof PropertySource<?> plain
          && DefaultPropertiesPropertySource.hasMatchingName(plain))) {
        sources.add(source);
      }
    }
  }

  /** The keys of this kind that the operator gave, in alphabetical order. */
  List<String> givenKeys(Pattern kind) {
    return sources.stream()
        .flatMap(
            source ->
                source instanceof IterableConfigurationPropertySource listed
                    ? listed.stream()
                    : Stream.empty())
        .map(ConfigurationPropertyName::toString)
        .filter(kind.asMatchPredicate())
        .distinct()
        .sorted()
        .toList();
  }

  String valueOf(String key) {
    return find(key).map(given -> given.getValue().toString()).orElse("");
  }

  /** Empty if the operator did not give the key. */
  Optional<String> sourceOf(String key) {
    return find(key).map(Origins::describe);
  }

  private Optional<ConfigurationProperty> find(String key) {
    var name = ConfigurationPropertyName.adapt(key, '.');
    return sources.stream()
        .flatMap(
            source -> Stream.of(name, name.append("[0]")).map(source::getConfigurationProperty))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private static String describe(ConfigurationProperty given) {
    Origin origin =
        given.getOrigin() instanceof PropertySourceOrigin outer && outer.getOrigin() != null
            ? outer.getOrigin()
            : given.getOrigin();
    if (origin instanceof SystemEnvironmentOrigin variable) {
      return "variable " + variable.getProperty();
    }
    if (origin instanceof TextResourceOrigin text
        && text.getResource() != null
        && text.getLocation() != null) {
      return text.getResource().getFilename() + ":" + (text.getLocation().getLine() + 1);
    }
    if (origin instanceof PropertySourceOrigin plain) {
      return plain.getPropertySource() instanceof CommandLinePropertySource
          ? "flag"
          : plain.getPropertySource().getName();
    }
    return String.valueOf(origin);
  }
}
