package dev.checkgate.config;

import dev.checkgate.check.CheckListener;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.telemetry.CheckMeters;
import dev.checkgate.telemetry.DecisionLog;
import dev.checkgate.telemetry.HeaviestCallers;
import dev.checkgate.telemetry.InstanceMetrics;
import dev.checkgate.telemetry.LogFile;
import dev.checkgate.telemetry.ManagementRoutes;
import dev.checkgate.telemetry.ManagementServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerResponse;

/** Metrics, the decision log and the management port. */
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
  HeaviestCallers heaviestCallers() {
    return new HeaviestCallers(System::nanoTime);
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

  @Bean
  RouterFunction<ServerResponse> managementRoutes(
      PrometheusMeterRegistry registry, List<MeterBinder> binders, HeaviestCallers callers) {
    binders.forEach(binder -> binder.bindTo(registry));
    return ManagementRoutes.of(registry, callers);
  }

  @Bean
  @Nullable ManagementServer managementServer(
      Settings settings, RouterFunction<ServerResponse> routes) {
    InetSocketAddress address = settings.ports().management();
    return address == null
        ? null
        : Ports.listen("management.server.port", () -> new ManagementServer(address, routes));
  }
}
