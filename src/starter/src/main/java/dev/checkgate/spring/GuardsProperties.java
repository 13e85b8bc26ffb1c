package dev.checkgate.spring;

import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The settings of all guards.
 *
 * @param guards Settings by the name of the guard. One that is not listed has the defaults.
 */
@ConfigurationProperties(GuardsProperties.PREFIX)
record GuardsProperties(@DefaultValue Map<String, GuardProperties> guards) {
  static final String PREFIX = "checkgate";

  private static final String KEYS =
      "There is no such setting. Under checkgate.guards.NAME there are sla, timeout, bulkhead.max-concurrent, bulkhead.max-wait, bulkhead.adaptive, rate-limit.per-second, rate-limit.burst, priority.header and caller.header.";

  /**
   * Reads the settings, and refuses unknown keys. Boot's own check passes over variables and system
   * properties.
   */
  static GuardsProperties read(Environment environment) {
    Set<ConfigurationPropertyName> known = new HashSet<>();
    BindHandler noteKeys =
        new BindHandler() {
          @Override
          public <T> Bindable<T> onStart(
              ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
            known.add(name);
            return target;
          }
        };
    GuardsProperties read =
        Binder.get(environment).bindOrCreate(PREFIX, Bindable.of(GuardsProperties.class), noteKeys);
    for (var source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource listed) {
        for (ConfigurationPropertyName name : listed) {
          // Kubernetes sets variables such as CHECKGATE_PORT for a service of that name.
          boolean variable =
              source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
          String key = name.toString();
          boolean ours = key.startsWith(variable ? PREFIX + ".guard" : PREFIX + ".");
          // A variable may have an underscore for every dash.
          if (ours
              && known.stream()
                  .noneMatch(
                      each ->
                          each.equals(name)
                              || (variable && each.toString().replace('-', '.').equals(key)))) {
            ConfigurationProperty property = source.getConfigurationProperty(name);
            throw new InvalidConfigurationPropertyValueException(
                name.toString(), property == null ? null : property.getValue(), KEYS);
          }
        }
      }
    }
    return read;
  }

  /** As in any key, letter case, dashes and underscores make no difference. */
  GuardProperties of(String name) {
    return guards.entrySet().stream()
        .filter(entry -> plain(entry.getKey()).equals(plain(name)))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseGet(
            () ->
                new Binder(new MapConfigurationPropertySource())
                    .bindOrCreate(PREFIX, GuardProperties.class));
  }

  private static String plain(String key) {
    return key.toLowerCase(Locale.ROOT).replaceAll("[-_.\\[\\]]", "");
  }
}
