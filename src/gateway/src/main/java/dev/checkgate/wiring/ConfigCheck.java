package dev.checkgate.wiring;

import dev.checkgate.blocking.Plugins;
import dev.checkgate.settings.CheckgateProperties;
import dev.checkgate.settings.EffectiveSettings;
import dev.checkgate.settings.RouteSettings;
import dev.checkgate.settings.Settings;
import dev.checkgate.telemetry.LogFile;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;

/** The application of {@code check-config}: start-up, as far as it needs no port and no peer. */
@Configuration(proxyBeanMethods = false)
@Import({SslAutoConfiguration.class, SettingsConfiguration.class})
public class ConfigCheck {
  private final EffectiveSettings effective;

  public ConfigCheck(Settings settings, ConfigurableEnvironment environment) {
    settings.routes().forEach(ConfigCheck::vetJars);
    vetLog(settings.properties().decisionLog());
    effective = new EffectiveSettings(settings, environment);
  }

  /** One line for each setting, with its source and without secrets. */
  public List<String> lines() {
    return effective.lines();
  }

  private static void vetJars(RouteSettings route) {
    try {
      if (!route.jars().isEmpty()) {
        Plugins.vet(route.jars());
      }
    } catch (IllegalArgumentException unusable) {
      throw route.unusableJars(unusable);
    }
  }

  private static void vetLog(CheckgateProperties.DecisionLog log) {
    try {
      if (log.isFile()) {
        LogFile.vet(Path.of(log.path()));
      }
    } catch (IOException | InvalidPathException unusable) {
      throw TelemetryConfiguration.unwritable(log, unusable);
    }
  }
}
