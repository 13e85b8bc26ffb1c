package dev.checkgate.wiring;

import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.blocking.Plugins;
import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Response;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.io.EventLoops;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.quota.FleetQuotas;
import dev.checkgate.route.Backup;
import dev.checkgate.route.Classifier;
import dev.checkgate.route.Fallback;
import dev.checkgate.route.Route;
import dev.checkgate.route.Stages;
import dev.checkgate.route.Upstream;
import dev.checkgate.settings.RouteProperties;
import dev.checkgate.settings.RouteSettings;
import dev.checkgate.settings.Settings;
import dev.checkgate.telemetry.RouteMetrics;
import dev.checkgate.telemetry.Tally;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds a route from its settings. Each gets its own quota, cache and validators, and keeps them
 * through a reload as far as its settings allow.
 */
record RouteFactory(
    EventLoops loops, MemoryBudget memory, UpstreamFactory upstreams, FleetQuotas quotas) {

  /**
   * A route whose parts all exist, and that has not yet changed anything in use.
   *
   * @param upstreams its validators, and then any backup
   * @param activate gives the parts their new settings, and cannot fail
   */
  record Prepared(
      RouteSettings settings,
      List<UpstreamFactory.Prepared> upstreams,
      Supplier<RouteMetrics> activate) {}

  /** Does all that can fail. */
  Prepared prepare(Settings shared, RouteSettings settings, Parts parts) {
    List<UpstreamFactory.Prepared> groups =
        settings.upstreams().stream()
            .filter(each -> !each.isBackup() || !each.urls().isEmpty())
            .map(each -> upstreams.prepare(shared, each, parts))
            .toList();
    RouteProperties properties = settings.properties();
    Upstream validators = groups.get(0).upstream();
    Backup backup =
        groups.size() == 1
            ? null
            : new Backup(
                groups.get(1).upstream(),
                new FixedHeaders(properties.backup().headers()),
                settings.backup().timeout());
    Classifier classifier = Objects.requireNonNull(shared.classifiers().get(settings.name()));
    FleetQuota quota = quota(settings, classifier, parts);
    BlockingRunner blocking = blocking(settings, parts);
    AnswerCache cache = cache(settings, groups.get(0).validators(), parts);
    var stages =
        new Stages(
            fallback(properties.fallback()),
            loops::behindNanos,
            rateLimit(settings, classifier, quota, parts),
            properties.response() == RouteProperties.ResponseMode.ENVELOPE ? shared.name() : null,
            blocking,
            cache,
            validators,
            backup);
    Tally tally = parts.takeOverOrMake(Tally.class, List.of(settings.name()), Tally::new);
    return new Prepared(
        settings,
        groups,
        () -> {
          groups.forEach(group -> group.activate().run());
          return new RouteMetrics(
              route(shared, settings, classifier, stages),
              tally,
              validators.group(),
              backup == null ? null : backup.upstream().group(),
              quota,
              blocking,
              cache);
        });
  }

  private Route route(
      Settings shared, RouteSettings settings, Classifier classifier, Stages stages) {
    RouteProperties properties = settings.properties();
    return new Route(
        settings.name(),
        settings.path(),
        settings.methods(),
        properties.sla(),
        properties.timeout(),
        properties.maxBodyBytes(),
        shared.routes().size() == 1 ? memory::open : memory.share(shared.routes().size()),
        classifier,
        new FixedHeaders(properties.validator().headers()),
        stages.assemble());
  }

  private static @Nullable Response fallback(RouteProperties.Fallback wanted) {
    String body = wanted.body();
    Integer status = wanted.status();
    return body == null || status == null ? null : Fallback.response(status, body);
  }

  private static RateLimit rateLimit(
      RouteSettings settings, Classifier classifier, @Nullable FleetQuota quota, Parts parts) {
    boolean priorities = classifier.hasPriorities();
    boolean callers = classifier.hasCallers();
    Precedence precedence =
        parts.takeOverOrMake(
            Precedence.class,
            List.of(settings.name(), priorities, callers),
            () -> new Precedence(priorities, callers));
    return new RateLimit(quota != null ? quota.limiter() : bucket(settings, parts), precedence);
  }

  /** Answers are kept through a reload only if the same validators would get the same requests. */
  private static @Nullable AnswerCache cache(
      RouteSettings settings, List<Validator> urls, Parts parts) {
    RouteProperties.Cache wanted = settings.properties().cache();
    RouteProperties.Validator validator = settings.properties().validator();
    Duration ttl = wanted.ttl();
    return ttl == null
        ? null
        : parts.takeOverOrMake(
            AnswerCache.class,
            List.of(
                urls,
                validator.headers(),
                validator.forwardHeaders(),
                wanted,
                settings.properties().maxBody()),
            () -> new AnswerCache(ttl, wanted.staleIfError(), wanted.maxSize().toBytes()));
  }

  private static TokenBucket bucket(RouteSettings settings, Parts parts) {
    RouteProperties.RateLimit rate = settings.properties().rateLimit();
    return parts.takeOverOrMake(
        TokenBucket.class,
        List.of(settings.name(), rate),
        () ->
            TokenBucket.refilling(
                rate.perSecond().doubleValue(), rate.burstOrDefault(), System::nanoTime));
  }

  private @Nullable FleetQuota quota(RouteSettings settings, Classifier classifier, Parts parts) {
    RouteProperties.RateLimit rate = settings.properties().rateLimit();
    if (!rate.isShared()) {
      return null;
    }
    String key = settings.isDefault() ? FleetQuotas.KEY : FleetQuotas.KEY + ":" + settings.name();
    int burst = rate.burstOrDefault();
    int reserve =
        classifier.hasPriorities() || classifier.hasCallers() ? TokenBucket.reserveFor(burst) : 0;
    int instances = Objects.requireNonNull(rate.instances());
    return parts.takeOverOrMake(
        FleetQuota.class,
        List.of(key, rate, reserve),
        () ->
            quotas.join(
                rate.redisUrl(), key, rate.perSecond().doubleValue(), burst, reserve, instances));
  }

  private static @Nullable BlockingRunner blocking(RouteSettings settings, Parts parts) {
    List<Path> jars = settings.jars();
    if (jars.isEmpty()) {
      return null;
    }
    try {
      Plugins plugins =
          parts.takeOverOrMake(
              Plugins.class,
              List.of(settings.name(), Plugins.versionOf(jars)),
              () -> new Plugins(jars));
      int threads = settings.properties().blockingThreads();
      return parts.takeOverOrMake(
          BlockingRunner.class,
          List.of(plugins, threads),
          () -> new BlockingRunner(plugins, threads));
    } catch (IllegalArgumentException unusable) {
      throw settings.unusableJars(unusable);
    }
  }
}
