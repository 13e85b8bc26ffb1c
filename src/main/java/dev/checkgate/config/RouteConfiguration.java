package dev.checkgate.config;

import dev.checkgate.admission.TokenBucket;
import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.blocking.Plugins;
import dev.checkgate.group.Group;
import dev.checkgate.io.EventLoops;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.route.Fallback;
import dev.checkgate.route.Route;
import dev.checkgate.route.Stages;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;

/** The route, and what its {@link Stages} need. A bean is null where its feature is turned off. */
@Configuration(proxyBeanMethods = false)
class RouteConfiguration {

  @Bean
  @DependsOn("discovery")
  Route route(
      Settings settings,
      Group group,
      EventLoops loops,
      @Nullable FleetQuota quota,
      @Nullable BlockingRunner blocking) {
    CheckgateProperties properties = settings.properties();
    CheckgateProperties.RateLimit rate = properties.rateLimit();
    String body = properties.fallback().body();
    Integer status = properties.fallback().status();
    var stages =
        new Stages(
            body == null || status == null ? null : Fallback.response(status, body),
            loops::behindNanos,
            quota != null
                ? quota.limiter()
                : TokenBucket.refilling(rate.perSecond(), rate.burstOrDefault(), System::nanoTime),
            properties.response() == CheckgateProperties.ResponseMode.ENVELOPE
                ? settings.name()
                : null,
            properties.maxWait(),
            blocking,
            properties.validator().idempotent(),
            group);
    return new Route(
        properties.path(),
        properties.sla(),
        properties.timeout(),
        properties.maxBodyBytes(),
        stages.assemble());
  }

  @Bean
  @Nullable FleetQuota fleetQuota(Settings settings) {
    CheckgateProperties.RateLimit limit = settings.properties().rateLimit();
    if (!limit.isShared()) {
      return null;
    }
    try {
      return new FleetQuota(
          limit.redisUrl(),
          limit.perSecond(),
          limit.burstOrDefault(),
          Objects.requireNonNull(limit.instances()));
    } catch (IllegalArgumentException malformed) {
      throw new StartupException("checkgate.rate-limit.redis-url " + malformed.getMessage() + ".");
    }
  }

  @Bean
  @Nullable Plugins plugins(Settings settings) {
    List<String> jars = settings.properties().blocking().jars();
    try {
      return jars.isEmpty() ? null : new Plugins(jars.stream().map(Path::of).toList());
    } catch (IllegalArgumentException unusable) {
      throw new StartupException("checkgate.blocking.jars: " + unusable.getMessage() + ".");
    }
  }

  @Bean
  @Nullable BlockingRunner blockingRunner(Settings settings, @Nullable Plugins plugins) {
    CheckgateProperties properties = settings.properties();
    int threads =
        Objects.requireNonNullElse(
            properties.blocking().threads(), properties.bulkhead().maxConcurrent());
    return plugins == null ? null : new BlockingRunner(plugins, threads);
  }
}
