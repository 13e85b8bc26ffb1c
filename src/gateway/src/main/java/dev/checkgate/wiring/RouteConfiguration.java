package dev.checkgate.wiring;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.dns.HostResolver;
import dev.checkgate.io.EventLoops;
import dev.checkgate.quota.FleetQuotas;
import dev.checkgate.settings.Settings;
import dev.checkgate.telemetry.RouteMeters;
import dev.checkgate.telemetry.Tracing;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The routes, and what they share on the way to their validators. */
@Configuration(proxyBeanMethods = false)
class RouteConfiguration {
  @Bean
  HostResolver hostResolver() {
    return new HostResolver();
  }

  @Bean
  FleetQuotas fleetQuotas() {
    return new FleetQuotas();
  }

  @Bean
  Routes routes(
      Settings settings,
      EventLoops loops,
      MemoryBudget memory,
      HostResolver resolver,
      FleetQuotas quotas,
      RouteMeters meters,
      ObjectProvider<Tracing> tracing) {
    var factory =
        new RouteFactory(
            loops,
            memory,
            new UpstreamFactory(loops, resolver, meters, tracing.getIfAvailable()),
            quotas);
    return new Routes(settings, factory, meters, resolver.timer());
  }
}
