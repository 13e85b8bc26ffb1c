package dev.checkgate.support;

import dev.checkgate.io.EventLoops;
import dev.checkgate.settings.Settings;
import dev.checkgate.settings.SettingsFailureAnalyzer;
import dev.checkgate.settings.StartupException;
import dev.checkgate.wiring.GatewayConfiguration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads settings as start-up does, without starting anything. */
public final class TestSettings {
  private TestSettings() {}

  public static Settings of(Map<String, Object> properties) {
    return read(new MapPropertySource("given", properties));
  }

  public static Settings ofVariables(Map<String, ?> variables) {
    return read(
        new SystemEnvironmentPropertySource(
            StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, Map.copyOf(variables)));
  }

  public static Settings read(PropertySource<?> source) {
    try (var context =
        GatewayConfiguration.context(
            List.of(source), TestSettings.LOOPS, new DefaultSslBundleRegistry())) {
      context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor());
      return analyzed(
          () -> {
            context.refresh();
            return context.getBean(Settings.class);
          });
    }
  }

  /** Never used, so its thread never starts. */
  private static final EventLoops LOOPS = new EventLoops("unused", 1);

  /** Turns a failure to start into what the operator would be told. */
  static <T> T analyzed(Supplier<T> start) {
    try {
      return start.get();
    } catch (RuntimeException failure) {
      FailureAnalysis analysis = new SettingsFailureAnalyzer().analyze(failure);
      throw analysis == null ? failure : new StartupException(analysis.getDescription());
    }
  }
}
