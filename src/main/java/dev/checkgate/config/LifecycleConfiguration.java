package dev.checkgate.config;

import dev.checkgate.io.EventLoops;
import dev.checkgate.server.CheckHandler;
import dev.checkgate.server.Readiness;
import dev.checkgate.server.TrafficServer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** What happens between listening and being ready, and between SIGTERM and the exit. */
@Configuration(proxyBeanMethods = false)
public class LifecycleConfiguration {

  @Bean
  WarmUp warmUp(
      Settings settings,
      ConfigurableEnvironment environment,
      EventLoops loops,
      Readiness readiness) {
    return new WarmUp(settings, environment, loops, readiness);
  }

  @Bean
  Drain drain(Settings settings, TrafficServer server, CheckHandler handler, Readiness readiness) {
    return new Drain(settings, server, handler, readiness);
  }
}
