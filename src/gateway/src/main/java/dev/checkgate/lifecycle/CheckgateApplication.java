package dev.checkgate.lifecycle;

import dev.checkgate.io.EventLoops;
import dev.checkgate.wiring.GatewayConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * The Spring application. Beans are built once, at start-up, and a check meets only the plain
 * objects that they are. There is nothing to scan, and the only auto-configuration is that of SSL
 * bundles.
 */
@Configuration(proxyBeanMethods = false)
@Import({SslAutoConfiguration.class, GatewayConfiguration.class, LifecycleConfiguration.class})
public class CheckgateApplication {

  /** One for each core: a single loop was no cheaper. */
  @Bean
  EventLoops eventLoops() {
    return new EventLoops("checkgate", Runtime.getRuntime().availableProcessors());
  }
}
