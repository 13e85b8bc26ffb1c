package dev.checkgate.config;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.io.EventLoops;
import dev.checkgate.quota.FleetQuotas;
import dev.checkgate.transport.HostResolver;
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
  FleetQuotas fleetQuotas(Settings settings) {
    return new FleetQuotas(settings.routes().size());
  }

  @Bean
  Routes routes(
      Settings settings,
      EventLoops loops,
      MemoryBudget memory,
      HostResolver resolver,
      FleetQuotas quotas) {
    return new Routes(
        settings.routes(),
        new RouteFactory(settings, loops, memory, resolver, quotas),
        resolver.timer());
  }
}
