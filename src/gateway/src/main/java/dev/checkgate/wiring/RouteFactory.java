package dev.checkgate.wiring;

import dev.checkgate.blocking.BlockingRunner;
import dev.checkgate.blocking.Plugins;
import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.dns.HostResolver;
import dev.checkgate.group.Group;
import dev.checkgate.io.EventLoops;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.quota.FleetQuotas;
import dev.checkgate.route.Classifier;
import dev.checkgate.route.Fallback;
import dev.checkgate.route.ForwardedHeaders;
import dev.checkgate.route.Route;
import dev.checkgate.route.Stages;
import dev.checkgate.route.Upstream;
import dev.checkgate.settings.RouteProperties;
import dev.checkgate.settings.RouteSettings;
import dev.checkgate.settings.Settings;
import dev.checkgate.telemetry.RouteMeters;
import dev.checkgate.telemetry.RouteMetrics;
import dev.checkgate.telemetry.Tally;
import dev.checkgate.telemetry.Tracing;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.transport.WebClientTransport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Builds a route from its settings. Each gets its own limit, quota, breakers and connections, and
 * keeps them through a reload as far as its settings allow.
 *
 * @param tracing null while tracing is off
 */
record RouteFactory(
    EventLoops loops,
    MemoryBudget memory,
    HostResolver resolver,
    FleetQuotas quotas,
    RouteMeters meters,
    @Nullable Tracing tracing) {

  /**
   * A route whose parts all exist, and that has not yet changed anything in use.
   *
   * @param allNew whether it has validators, and none of them was in use before
   * @param activate gives the parts their new settings, and cannot fail
   */
  record Prepared(
      RouteSettings settings,
      List<Validator> validators,
      boolean allNew,
      Supplier<RouteMetrics> activate) {}

  /** Does all that can fail. */
  Prepared prepare(Settings shared, RouteSettings settings, Parts parts) {
    Map<Validator, WebClientTransport.Options> validators = new LinkedHashMap<>();
    boolean anyStays = settings.urls().isEmpty();
    for (ValidatorUrl url : settings.urls()) {
      WebClientTransport.Options options = options(shared, settings, url);
      List<?> identity = List.of(settings.name(), url, Optional.ofNullable(options.tls()));
      anyStays |= parts.canTakeOver(Validator.class, identity);
      validators.put(
          parts.takeOverOrMake(
              Validator.class, identity, () -> new Validator(url, options, resolver, loops)),
          options);
    }
    // What was learnt says nothing about validators that are all new.
    List<?> ofGroup = List.of(settings.name(), validators.isEmpty());
    Supplier<Group.Shared> fresh =
        () ->
            new Group.Shared(
                new Permits("route " + settings.name(), limit(settings), longestHold(settings)));
    Group.Shared learnt =
        anyStays
            ? parts.takeOverOrMake(Group.Shared.class, ofGroup, fresh)
            : parts.add(Group.Shared.class, ofGroup, fresh.get());
    // A check under way keeps its group, so it never brings its key to a validator of later
    // settings.
    List<Validator> urls = List.copyOf(validators.keySet());
    Group group = parts.takeOverOrMake(Group.class, List.of(learnt, urls), () -> new Group(learnt));

    Classifier classifier = Objects.requireNonNull(shared.classifiers().get(settings.name()));
    FleetQuota quota = quota(settings, classifier, parts);
    BlockingRunner blocking = blocking(settings, parts);
    AnswerCache cache = cache(settings, urls, parts);
    Stages stages = stages(shared, settings, classifier, group, quota, blocking, cache, parts);
    Tally tally = parts.takeOverOrMake(Tally.class, List.of(settings.name()), Tally::new);
    return new Prepared(
        settings,
        urls,
        !anyStays,
        () -> {
          validators.forEach(Validator::setOptions);
          group.permits().reconfigure(limit(settings), longestHold(settings));
          group.follow(
              urls.stream().map(Validator::discovery).toList(),
              () -> meters.membersChanged(settings.name()));
          return new RouteMetrics(
              route(shared, settings, classifier, stages), tally, group, quota, blocking, cache);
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

  private Stages stages(
      Settings shared,
      RouteSettings settings,
      Classifier classifier,
      Group group,
      @Nullable FleetQuota quota,
      @Nullable BlockingRunner blocking,
      @Nullable AnswerCache cache,
      Parts parts) {
    RouteProperties properties = settings.properties();
    String body = properties.fallback().body();
    Integer status = properties.fallback().status();
    boolean priorities = classifier.hasPriorities();
    boolean callers = classifier.hasCallers();
    Precedence precedence =
        parts.takeOverOrMake(
            Precedence.class,
            List.of(settings.name(), priorities, callers),
            () -> new Precedence(priorities, callers));
    var rateLimit =
        new RateLimit(quota != null ? quota.limiter() : bucket(settings, parts), precedence);
    return new Stages(
        body == null || status == null ? null : Fallback.response(status, body),
        loops::behindNanos,
        rateLimit,
        properties.response() == RouteProperties.ResponseMode.ENVELOPE ? shared.name() : null,
        blocking,
        cache,
        new Upstream(
            group,
            properties.maxWait(),
            forwarded(properties),
            repeats(properties.validator()),
            tracing == null ? UnaryOperator.identity() : tracing::ofAttempts));
  }

  private static ForwardedHeaders forwarded(RouteProperties properties) {
    List<String> names = new ArrayList<>(properties.validator().forwardHeaders());
    if (properties.response() == RouteProperties.ResponseMode.ENVELOPE) {
      names.add(
          "accept-encoding"); // The envelope's own, which asks for an answer that it can read.
    }
    return new ForwardedHeaders(names);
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

  private static Upstream.Repeats repeats(RouteProperties.Validator validator) {
    if (!validator.idempotent()) {
      return Upstream.Repeats.NEVER;
    }
    return validator.hedge() ? Upstream.Repeats.RESEND_AND_HEDGE : Upstream.Repeats.RESEND;
  }

  private static Limit limit(RouteSettings settings) {
    RouteProperties.Bulkhead bulkhead = settings.properties().bulkhead();
    return bulkhead.adaptive()
        ? new AdaptiveLimit(bulkhead.maxConcurrent(), longestHold(settings).toNanos() / 1e9)
        : new FixedLimit(bulkhead.maxConcurrent());
  }

  /** Without a cache, a blocking check also runs under the permit, and only the SLA bounds it. */
  private static Duration longestHold(RouteSettings settings) {
    RouteProperties properties = settings.properties();
    Duration whole = properties.sla().minus(Deadline.MARGIN);
    boolean timeoutBinds =
        (properties.blocking().jars().isEmpty() || properties.cache().ttl() != null)
            && properties.timeout().compareTo(whole) < 0;
    return timeoutBinds ? properties.timeout() : whole;
  }

  private static WebClientTransport.Options options(
      Settings shared, RouteSettings settings, ValidatorUrl url) {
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

  private static TokenBucket bucket(RouteSettings settings, Parts parts) {
    RouteProperties.RateLimit rate = settings.properties().rateLimit();
    return parts.takeOverOrMake(
        TokenBucket.class,
        List.of(settings.name(), rate),
        () -> TokenBucket.refilling(rate.perSecond(), rate.burstOrDefault(), System::nanoTime));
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
        () -> quotas.join(rate.redisUrl(), key, rate.perSecond(), burst, reserve, instances));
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
