package dev.checkgate.config;

import dev.checkgate.check.CheckListener;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.telemetry.CheckMeters;
import dev.checkgate.telemetry.DecisionLog;
import dev.checkgate.telemetry.InstanceMetrics;
import dev.checkgate.telemetry.LogFile;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Metrics and the decision log. */
@Configuration(proxyBeanMethods = false)
class TelemetryConfiguration {

  @Bean
  PrometheusMeterRegistry meterRegistry() {
    return new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  }

  @Bean
  CheckListener checkMeters(Routes routes, MeterRegistry registry) {
    return CheckMeters.of(routes.list(), registry);
  }

  @Bean
  InstanceMetrics instanceMetrics(Settings settings, TrafficServer server, MemoryBudget memory) {
    return new InstanceMetrics(settings.name(), server, memory);
  }

  @Bean
  @Nullable DecisionLog decisionLog(Settings settings, MeterRegistry registry) {
    CheckgateProperties.DecisionLog wanted = settings.properties().decisionLog();
    if (wanted.path().isEmpty()) {
      return null;
    }
    try {
      return new DecisionLog(
          new LogFile(Path.of(wanted.path())), wanted.outcomes(), settings.name(), registry);
    } catch (IOException | InvalidPathException unusable) {
      throw new StartupException(
          "checkgate.decision-log.path: cannot write %s. It must be a regular file that this user may read and write, in a folder that exists (%s)."
              .formatted(wanted.path(), unusable));
    }
  }
}
