package dev.checkgate.settings;

import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.env.ConfigurableEnvironment;

/** Makes the binders that read every setting, at start-up and at a reload. */
final class Binders {
  private Binders() {}

  /** The overrides count before the environment. */
  static Binder of(ConfigurableEnvironment environment, ConfigurationPropertySource... overrides) {
    List<ConfigurationPropertySource> sources = new ArrayList<>(List.of(overrides));
    // Not the shared adapters. They remember that a name is absent, however it is spelt next time.
    ConfigurationPropertySources.from(environment.getPropertySources()).forEach(sources::add);

    var conversions = new ApplicationConversionService();
    conversions.addConverter(new Durations());
    conversions.addConverter(new Numbers());
    return new Binder(sources, new PropertySourcesPlaceholdersResolver(environment), conversions);
  }
}
