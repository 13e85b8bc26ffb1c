package dev.checkgate.config;

import dev.checkgate.admission.Permits;
import dev.checkgate.check.Deadline;
import dev.checkgate.group.Discovery;
import dev.checkgate.group.Group;
import dev.checkgate.io.EventLoops;
import dev.checkgate.limit.AdaptiveLimit;
import dev.checkgate.limit.FixedLimit;
import dev.checkgate.limit.Limit;
import dev.checkgate.telemetry.GroupMetrics;
import dev.checkgate.transport.HostResolver;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.transport.WebClientTransport;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The validators: their limit, their addresses and the connections to them. */
@Configuration(proxyBeanMethods = false)
class GroupConfiguration {
  /** Start-up waits this long for DNS. Names that take longer join when they resolve. */
  private static final Duration FIRST_LOOK_UP = Duration.ofSeconds(5);

  @Bean
  Group group(Settings settings) {
    CheckgateProperties properties = settings.properties();
    int ceiling = properties.bulkhead().maxConcurrent();
    // A blocking check also runs under the permit, and only the SLA bounds it.
    Duration whole = properties.sla().minus(Deadline.MARGIN);
    boolean timeoutBinds =
        properties.blocking().jars().isEmpty() && properties.timeout().compareTo(whole) < 0;
    Duration longestHold = timeoutBinds ? properties.timeout() : whole;
    Limit limit =
        properties.bulkhead().adaptive()
            ? new AdaptiveLimit(ceiling, longestHold.toNanos() / 1e9)
            : new FixedLimit(ceiling);
    return new Group(new Permits(limit, longestHold));
  }

  @Bean
  HostResolver hostResolver() {
    return new HostResolver();
  }

  @Bean
  Discovery discovery(
      Settings settings,
      Group group,
      HostResolver resolver,
      EventLoops loops,
      GroupMetrics metrics) {
    List<Discovery.Target> targets =
        settings.properties().validator().urls().stream()
            .map(ValidatorUrl::parse)
            .map(
                url ->
                    new Discovery.Target(
                        url.name(),
                        resolver.lookUp(url.place().host()),
                        addresses ->
                            new WebClientTransport(url, addresses, options(settings, url), loops)))
            .toList();
    var discovery = new Discovery(group, targets, metrics::membersChanged);
    discovery.start(resolver.timer()).take(FIRST_LOOK_UP).block();
    return discovery;
  }

  private static WebClientTransport.Options options(Settings settings, ValidatorUrl url) {
    CheckgateProperties properties = settings.properties();
    return new WebClientTransport.Options(
        properties.bulkhead().maxConcurrent(),
        properties.timeout(),
        properties.validator().idleTimeout(),
        WebClientTransport.Options.MAX_LIFE,
        properties.maxBodyBytes(),
        url.scheme() == ValidatorUrl.Scheme.HTTPS ? settings.tls().validators() : null);
  }
}
