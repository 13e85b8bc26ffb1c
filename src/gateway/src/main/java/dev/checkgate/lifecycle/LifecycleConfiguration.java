package dev.checkgate.lifecycle;

import dev.checkgate.io.EventLoops;
import dev.checkgate.server.CheckHandler;
import dev.checkgate.server.Readiness;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.settings.Settings;
import dev.checkgate.tls.TlsContexts;
import dev.checkgate.warmup.WarmUp;
import dev.checkgate.warmup.WarmUpRun;
import dev.checkgate.wiring.Routes;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * What happens between listening and being ready, at a reload, and between SIGTERM and the exit.
 */
@Configuration(proxyBeanMethods = false)
public class LifecycleConfiguration {

  @Bean
  WarmUp warmUp(
      Settings settings,
      ConfigurableEnvironment environment,
      EventLoops loops,
      Readiness readiness) {
    return new WarmUp(new WarmUpRun(settings, environment, loops), readiness);
  }

  @Bean
  Reloader reloader(
      ConfigurableEnvironment environment, TlsContexts tls, Routes routes, MeterRegistry registry) {
    return new Reloader(environment, tls, routes, registry);
  }

  @Bean
  Drain drain(Routes routes, TrafficServer server, CheckHandler handler, Readiness readiness) {
    return new Drain(routes, server, handler, readiness);
  }
}
