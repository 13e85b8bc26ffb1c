package dev.checkgate.wiring;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.route.Route;
import dev.checkgate.server.Readiness;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.settings.Ports;
import dev.checkgate.settings.Settings;
import dev.checkgate.status.Instance;
import dev.checkgate.status.Sampler;
import dev.checkgate.status.Status;
import dev.checkgate.status.StatusPage;
import dev.checkgate.status.WatchedRoute;
import dev.checkgate.telemetry.ManagementRoutes;
import dev.checkgate.telemetry.ManagementServer;
import dev.checkgate.telemetry.RouteMeters;
import dev.checkgate.telemetry.RouteMetrics;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The management port, and what it serves. With the port off, all these beans are null. */
@Configuration(proxyBeanMethods = false)
class ManagementConfiguration {
  @Bean
  @Nullable Sampler sampler(
      RouteMeters meters,
      Settings settings,
      Routes routes,
      Readiness readiness,
      TrafficServer server,
      MemoryBudget memory) {
    if (settings.ports().management() == null) {
      return null;
    }
    var status = new Status(meters.unrouted(), System::nanoTime);
    return new Sampler(
        status,
        () ->
            status.sample(
                Instance.read(settings.name(), readiness, server, memory, routes.isReloadRefused()),
                routes.list().stream().map(ManagementConfiguration::watched).toList()));
  }

  @Bean
  @Nullable ManagementServer managementServer(
      Settings settings,
      PrometheusMeterRegistry registry,
      RouteMeters meters,
      List<MeterBinder> binders,
      @Nullable Sampler sampler) {
    binders.forEach(binder -> binder.bindTo(registry));
    InetSocketAddress address = settings.ports().management();
    if (address == null || sampler == null) {
      return null;
    }
    var routes =
        ManagementRoutes.metrics(registry, meters).and(StatusPage.routes(sampler.status()));
    return Ports.listen("management.server.port", () -> new ManagementServer(address, routes));
  }

  private static WatchedRoute watched(RouteMetrics source) {
    Route route = source.route();
    return new WatchedRoute(
        route.name(),
        route.methods() + " " + route.path(),
        route.sla(),
        route.classifier().hasPriorities(),
        source.groups(),
        source.tally());
  }
}
