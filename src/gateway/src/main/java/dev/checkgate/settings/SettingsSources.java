package dev.checkgate.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.ConfigTreePropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/** Reads the settings files anew, as start-up did. Flags and variables cannot have changed. */
public final class SettingsSources {
  private SettingsSources() {}

  /** Leaves the first environment as it is. */
  public static ConfigurableEnvironment reread(ConfigurableEnvironment first) {
    var next = new AbstractEnvironment() {};
    first.getPropertySources().stream()
        .filter(
            source ->
                !isFromFiles(source)
                    && !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
        .forEach(next.getPropertySources()::addLast);
    ConfigurationPropertySources.attach(next);
    ConfigDataEnvironmentPostProcessor.applyTo(next);
    return next;
  }

  /** What the files say, in their order. Comments and layout are not part of it. */
  public static List<Map<String, String>> contentOfFiles(ConfigurableEnvironment environment) {
    List<Map<String, String>> files = new ArrayList<>();
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (isFromFiles(source) && source instanceof EnumerablePropertySource<?> file) {
        files.add(
            Stream.of(file.getPropertyNames())
                .collect(
                    Collectors.toMap(key -> key, key -> String.valueOf(file.getProperty(key)))));
      }
    }
    return files;
  }

  private static boolean isFromFiles(PropertySource<?> source) {
    return source instanceof OriginTrackedMapPropertySource
        || source instanceof ConfigTreePropertySource;
  }
}
