package dev.checkgate.config;

import dev.checkgate.admission.Permits;
import dev.checkgate.admission.Precedence;
import dev.checkgate.admission.TokenBucket;
import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.blocking.Plugins;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.group.Discovery;
import dev.checkgate.group.Group;
import dev.checkgate.io.EventLoops;
import dev.checkgate.limit.AdaptiveLimit;
import dev.checkgate.limit.FixedLimit;
import dev.checkgate.limit.Limit;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.quota.FleetQuotas;
import dev.checkgate.route.Classifier;
import dev.checkgate.route.Fallback;
import dev.checkgate.route.Route;
import dev.checkgate.route.Stages;
import dev.checkgate.telemetry.GroupMetrics;
import dev.checkgate.transport.HostResolver;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.transport.WebClientTransport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds a route from its settings. Each gets its own limit, quota, breakers and connections. */
record RouteFactory(
    Settings shared,
    EventLoops loops,
    MemoryBudget memory,
    HostResolver resolver,
    FleetQuotas quotas) {
  /** A route and what it holds open. A part is null where its feature is turned off. */
  record Parts(
      Route route,
      Discovery discovery,
      GroupMetrics groupMetrics,
      @Nullable FleetQuota quota,
      @Nullable Plugins plugins,
      @Nullable BlockingRunner blocking) {
    void close() {
      if (blocking != null && plugins != null) {
        blocking.close();
        plugins.close();
      }
      discovery.close();
    }
  }

  Parts create(RouteSettings settings) {
    RouteProperties properties = settings.properties();
    Classifier classifier = Objects.requireNonNull(shared.classifiers().get(settings.name()));
    FleetQuota quota = quota(settings, classifier.hasPriorities() || classifier.hasCallers());
    Plugins plugins = plugins(settings);
    int threads =
        Objects.requireNonNullElse(
            properties.blocking().threads(), properties.bulkhead().maxConcurrent());
    BlockingRunner blocking = plugins == null ? null : new BlockingRunner(plugins, threads);
    var group = new Group(permits(settings));
    var metrics = new GroupMetrics(settings.name(), group);
    var discovery = new Discovery(group, targets(settings), metrics::membersChanged);
    var route =
        new Route(
            settings.name(),
            settings.path(),
            settings.methods(),
            properties.sla(),
            properties.timeout(),
            properties.maxBodyBytes(),
            shared.routes().size() == 1 ? memory::open : memory.share(shared.routes().size()),
            classifier,
            stages(properties, classifier, group, quota, blocking).assemble());
    return new Parts(route, discovery, metrics, quota, plugins, blocking);
  }

  private Stages stages(
      RouteProperties properties,
      Classifier classifier,
      Group group,
      @Nullable FleetQuota quota,
      @Nullable BlockingRunner blocking) {
    RouteProperties.RateLimit rate = properties.rateLimit();
    String body = properties.fallback().body();
    Integer status = properties.fallback().status();
    return new Stages(
        body == null || status == null ? null : Fallback.response(status, body),
        loops::behindNanos,
        quota != null
            ? quota.limiter()
            : TokenBucket.refilling(rate.perSecond(), rate.burstOrDefault(), System::nanoTime),
        Precedence.of(classifier.hasPriorities(), classifier.hasCallers()),
        properties.response() == RouteProperties.ResponseMode.ENVELOPE ? shared.name() : null,
        properties.maxWait(),
        blocking,
        repeats(properties.validator()),
        group);
  }

  private static Stages.Repeats repeats(RouteProperties.Validator validator) {
    if (!validator.idempotent()) {
      return Stages.Repeats.NEVER;
    }
    return validator.hedge() ? Stages.Repeats.RESEND_AND_HEDGE : Stages.Repeats.RESEND;
  }

  private static Permits permits(RouteSettings settings) {
    RouteProperties properties = settings.properties();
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
    return new Permits(settings.name(), limit, longestHold);
  }

  private List<Discovery.Target> targets(RouteSettings settings) {
    return settings.urls().stream()
        .map(
            url ->
                new Discovery.Target(
                    url.name(),
                    resolver.lookUp(url.place().host()),
                    addresses ->
                        new WebClientTransport(url, addresses, options(settings, url), loops)))
        .toList();
  }

  private WebClientTransport.Options options(RouteSettings settings, ValidatorUrl url) {
    RouteProperties properties = settings.properties();
    return new WebClientTransport.Options(
        properties.bulkhead().maxConcurrent(),
        properties.timeout(),
        properties.validator().idleTimeout(),
        WebClientTransport.Options.MAX_LIFE,
        properties.maxBodyBytes(),
        url.scheme() == ValidatorUrl.Scheme.HTTPS
            ? shared.tls().validators().get(settings.name())
            : null);
  }

  private @Nullable FleetQuota quota(RouteSettings settings, boolean ranked) {
    RouteProperties.RateLimit limit = settings.properties().rateLimit();
    if (!limit.isShared()) {
      return null;
    }
    String key = settings.isDefault() ? FleetQuotas.KEY : FleetQuotas.KEY + ":" + settings.name();
    try {
      return quotas.join(
          limit.redisUrl(),
          key,
          limit.perSecond(),
          limit.burstOrDefault(),
          ranked ? TokenBucket.reserveFor(limit.burstOrDefault()) : 0,
          Objects.requireNonNull(limit.instances()));
    } catch (IllegalArgumentException malformed) {
      throw new StartupException(
          settings.key("rate-limit.redis-url ") + malformed.getMessage() + ".");
    }
  }

  private static @Nullable Plugins plugins(RouteSettings settings) {
    List<String> jars = settings.properties().blocking().jars();
    try {
      return jars.isEmpty() ? null : new Plugins(jars.stream().map(Path::of).toList());
    } catch (IllegalArgumentException unusable) {
      throw new StartupException(settings.key("blocking.jars: ") + unusable.getMessage() + ".");
    }
  }
}
