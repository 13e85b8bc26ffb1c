package dev.checkgate.config;

import dev.checkgate.telemetry.HeaviestCallers;
import dev.checkgate.telemetry.ManagementRoutes;
import dev.checkgate.telemetry.ManagementServer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerResponse;

/** The management port, and what it serves. */
@Configuration(proxyBeanMethods = false)
class ManagementConfiguration {
  @Bean
  HeaviestCallers heaviestCallers() {
    return new HeaviestCallers(System::nanoTime);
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
