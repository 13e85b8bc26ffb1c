package dev.checkgate.wiring;

import dev.checkgate.check.CheckListener;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.io.EventLoops;
import dev.checkgate.server.CheckHandler;
import dev.checkgate.server.Readiness;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.settings.CheckgateProperties;
import dev.checkgate.settings.Ports;
import dev.checkgate.settings.Settings;
import java.util.List;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.PropertySource;

/** One gateway, from its settings to its traffic port. It needs event loops and SSL bundles. */
@Configuration(proxyBeanMethods = false)
@Import({
  SettingsConfiguration.class,
  RouteConfiguration.class,
  TelemetryConfiguration.class,
  ManagementConfiguration.class
})
public class GatewayConfiguration {

  /**
   * A context for one more gateway, on loops that belong to someone else. It is not yet refreshed.
   */
  public static AnnotationConfigApplicationContext context(
      List<PropertySource<?>> sources, EventLoops loops, SslBundles bundles) {
    var environment = new AbstractEnvironment() {};
    sources.forEach(environment.getPropertySources()::addLast);
    ConfigurationPropertySources.attach(environment);
    var context = new AnnotationConfigApplicationContext();
    context.setEnvironment(environment);
    context.getBeanFactory().registerSingleton("eventLoops", loops);
    context.getBeanFactory().registerSingleton("sslBundles", bundles);
    context.register(GatewayConfiguration.class);
    return context;
  }

  @Bean
  MemoryBudget memoryBudget() {
    return new MemoryBudget(CheckgateProperties.bodyBudgetBytes());
  }

  @Bean
  Readiness readiness() {
    return new Readiness();
  }

  @Bean
  CheckHandler checkHandler(
      Routes routes,
      EventLoops loops,
      MemoryBudget memory,
      List<CheckListener> listeners,
      Readiness readiness) {
    return new CheckHandler(
        routes::table, routes::uploadTimeout, loops, memory, listeners, readiness);
  }

  @Bean
  TrafficServer trafficServer(
      Settings settings,
      Routes routes,
      EventLoops loops,
      MemoryBudget memory,
      CheckHandler handler) {
    var options =
        new TrafficServer.Options(
            settings.ports().traffic(),
            settings.maxConcurrent(),
            routes::uploadTimeout,
            settings.ports().maxHeaderBytes(),
            settings.ports().idleTimeout(),
            settings.tls().callers());
    return Ports.listen(
        "server.port or LISTEN_ADDR", () -> new TrafficServer(options, loops, memory, handler));
  }
}
