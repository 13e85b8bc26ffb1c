package dev.checkgate.wiring;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.settings.CheckgateProperties;
import dev.checkgate.settings.Settings;
import dev.checkgate.settings.StartupException;
import dev.checkgate.settings.TracingSettings;
import dev.checkgate.telemetry.DecisionLog;
import dev.checkgate.telemetry.InstanceMetrics;
import dev.checkgate.telemetry.LogFile;
import dev.checkgate.telemetry.RouteMeters;
import dev.checkgate.telemetry.SpanExport;
import dev.checkgate.telemetry.StandardOutput;
import dev.checkgate.telemetry.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.ConfigurableEnvironment;

/** Metrics, spans and the decision log. */
@Configuration(proxyBeanMethods = false)
class TelemetryConfiguration {

  @Bean
  PrometheusMeterRegistry meterRegistry() {
    return new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  }

  @Bean
  RouteMeters routeMeters(MeterRegistry registry) {
    return new RouteMeters(registry);
  }

  /** First, so that the decision log has the id of a trace that begins here. */
  @Bean
  @Order(0)
  @Nullable Tracing tracing(
      Settings settings, ConfigurableEnvironment environment, MeterRegistry registry) {
    TracingSettings wanted = settings.tracing();
    return wanted.isOn()
        ? new Tracing(
            new SpanExport(wanted.otlp().endpoint(), wanted.otlp().headers(), registry),
            wanted.sampling().probability(),
            environment.getProperty("spring.application.name", "checkgate"),
            settings.name())
        : null;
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
          wanted.isFile() ? new LogFile(Path.of(wanted.path())) : new StandardOutput(),
          wanted.outcomes(),
          settings.name(),
          registry);
    } catch (IOException | InvalidPathException unusable) {
      throw unwritable(wanted, unusable);
    }
  }

  static StartupException unwritable(CheckgateProperties.DecisionLog log, Exception cause) {
    return new StartupException(
        "checkgate.decision-log.path: cannot write %s. It must be /dev/stdout, or a regular file that this user may read and write, in a folder that exists (%s)."
            .formatted(log.path(), cause));
  }
}
