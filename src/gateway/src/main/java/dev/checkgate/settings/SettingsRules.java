package dev.checkgate.settings;

import static dev.checkgate.settings.Problems.MILLISECOND;
import static dev.checkgate.settings.Problems.text;

import dev.checkgate.core.Deadline;
import dev.checkgate.quota.RedisUrl;
import dev.checkgate.route.Fallback;
import dev.checkgate.route.RoutePath;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;

/**
 * Finds the settings that are out of range or contradict each other. Boot's way, Bean Validation,
 * would add Hibernate Validator to every start for a dozen ranges. The other rules would still be
 * code, and its messages would not say that a route inherited the value.
 */
final class SettingsRules {
  private static final BigDecimal LEAST_RATE = new BigDecimal("0.001");
  private static final Duration WEEK = Duration.ofDays(7);

  private final Problems problems;

  private SettingsRules(String prefix, Set<String> inherited, List<String> found) {
    this.problems = new Problems(prefix, inherited, found);
  }

  static List<String> problems(CheckgateProperties shared, List<RouteSettings> routes) {
    List<String> found = new ArrayList<>();
    var rules = new SettingsRules(RouteSettings.TOP_LEVEL, Set.of(), found);
    rules.checkShared(shared);
    Map<List<?>, String> pathKeys = new HashMap<>();
    for (RouteSettings route : routes) {
      var own = new SettingsRules(route.prefix(), route.inherited(), found);
      RouteProperties settings = route.properties();
      own.checkRequests(route, pathKeys);
      own.checkSources(settings);
      route.upstreams().forEach(upstream -> new UpstreamRules(upstream, own.problems).check());
      own.checkTimes(settings);
      own.checkLimits(settings);
      own.checkQuota(settings.rateLimit());
      own.checkCache(settings);
      own.checkFallback(settings);
    }
    rules.checkCacheSizes(routes);
    return found;
  }

  /** The top-level keys that are given and that only the default route would read. */
  static List<String> withoutDefaultRoute(Binder binder) {
    var rules = new Problems(RouteSettings.TOP_LEVEL, Set.of(), new ArrayList<>());
    for (String key : UnknownKeys.ofRoute()) {
      // An empty variable is how templates say "unset".
      boolean given =
          HeaderSettings.isSection(key)
              ? binder.bind(rules.key(key), Bindable.mapOf(String.class, String.class)).isBound()
              : !binder
                  .bind(rules.key(key), Bindable.listOf(String.class))
                  .orElse(List.of())
                  .isEmpty();
      rules.require(
          !given || NamedRoutes.INHERITED.contains(key),
          key,
          "would do nothing. There is no default route without checkgate.validator.urls, and named routes do not inherit this");
    }
    return rules.found();
  }

  private void checkShared(CheckgateProperties settings) {
    problems.within("upload-timeout", settings.uploadTimeout(), MILLISECOND);
    problems.within("warm-up", settings.warmUp(), Duration.ZERO);
    problems.within("drain", settings.drain(), Duration.ZERO);
    problems.require(
        !settings.decisionLog().outcomes().isEmpty(),
        "decision-log.outcomes",
        "is empty, so nothing would be logged");
  }

  /**
   * Checks which requests are the route's.
   *
   * @param pathKeys the key of each path that a route has taken so far
   */
  private void checkRequests(RouteSettings route, Map<List<?>, String> pathKeys) {
    problems.parsing(
        "path",
        () -> {
          RoutePath path = route.path();
          String first =
              pathKeys.putIfAbsent(List.of(path.segments(), path.isPrefix()), problems.key("path"));
          problems.require(first == null, "path", "(" + path + ") is the same as " + first);
        });
    problems.parsing(
        "methods",
        () -> {
          boolean echoes = route.methods().echoHeaders();
          for (UpstreamSettings upstream : route.upstreams()) {
            problems.require(
                !echoes || upstream.properties().headers().isEmpty(),
                "methods",
                "must not have TRACE or TRACK, whose answers would show callers "
                    + upstream.key("headers"));
          }
        });
  }

  private void checkSources(RouteProperties settings) {
    problems.require(
        settings.hasSource(),
        "validator.urls",
        "is not set. Name a validator, or a blocking check in "
            + problems.key("blocking.jars")
            + ". To try Checkgate without either, run 'demo'");
  }

  private void checkCache(RouteProperties settings) {
    RouteProperties.Cache cache = settings.cache();
    problems.within("cache.ttl", cache.ttl(), Duration.ZERO, WEEK);
    problems.within("cache.stale-if-error", cache.staleIfError(), Duration.ZERO, WEEK);
    problems.require(cache.maxSize().toKilobytes() >= 1, "cache.max-size", "must be at least 1KB");
    problems.require(
        cache.ttl() != null || cache.staleIfError().isZero(),
        "cache.stale-if-error",
        "needs " + problems.key("cache.ttl") + ", which may be 0");
    problems.require(
        cache.ttl() == null || !settings.validator().urls().isEmpty(),
        "cache.ttl",
        "needs " + problems.key("validator.urls"));
  }

  private void checkCacheSizes(List<RouteSettings> routes) {
    List<RouteSettings> cached =
        routes.stream().filter(route -> route.properties().cache().ttl() != null).toList();
    double bytes =
        cached.stream().mapToDouble(route -> route.properties().cache().maxSize().toBytes()).sum();
    long most = CheckgateProperties.cacheBudgetBytes();
    if (bytes > most) {
      problems
          .found()
          .add(
              cached.stream()
                      .map(route -> route.key("cache.max-size"))
                      .collect(Collectors.joining(" + "))
                  + " is above the "
                  + (most >> 20)
                  + "MB that this heap allows. Lower it or raise -Xmx.");
    }
  }

  private void checkTimes(RouteProperties settings) {
    Duration sla = settings.sla();

    Duration maxWait = settings.bulkhead().maxWait();
    problems.within("sla", sla, Deadline.MARGIN.plus(MILLISECOND));
    // Left unset, it follows the SLA.
    if (maxWait != null) {
      problems.within("bulkhead.max-wait", maxWait, Duration.ZERO);
      problems.require(
          maxWait.compareTo(sla) < 0,
          "bulkhead.max-wait",
          "(" + text(maxWait) + ") uses up " + problems.key("sla") + " (" + text(sla) + ")");
    }
  }

  private void checkLimits(RouteProperties settings) {
    problems.within("bulkhead.max-concurrent", settings.bulkhead().maxConcurrent(), 1, 1_000_000);
    BigDecimal rate = settings.rateLimit().perSecond();
    problems.require(
        rate.compareTo(LEAST_RATE) >= 0 && rate.doubleValue() <= Integer.MAX_VALUE,
        "rate-limit.per-second",
        "must be from " + LEAST_RATE + " to " + Integer.MAX_VALUE + ", not " + rate);
    problems.require(
        !rate.toString().matches("[1-9]\\d*\\.\\d\\d0"),
        "rate-limit.per-second",
        "("
            + rate
            + ") could mean thousands. Write it without a separator, or with fewer decimals");
    problems.within("rate-limit.burst", settings.rateLimit().burst(), 1, Integer.MAX_VALUE - 1);
    problems.within("blocking.threads", settings.blocking().threads(), 1, 1_000_000);
    // Large bodies may use three quarters of the budget, and a check has a request and an answer.
    long largest = Math.min(1 << 30, CheckgateProperties.bodyBudgetBytes() * 3 / 8);
    long maxBody = settings.maxBody().toBytes();
    problems.require(maxBody > 0, "max-body", "must be above zero");
    problems.require(
        maxBody <= largest,
        "max-body",
        "is above the " + (largest >> 20) + "MB that this heap allows. Lower it or raise -Xmx");
  }

  private void checkQuota(RouteProperties.RateLimit limit) {
    if (limit.isShared()) {
      problems.parsing("rate-limit.redis-url", () -> RedisUrl.parse(limit.redisUrl()));
    }
    Integer instances = limit.instances();
    if (instances == null) {
      problems.require(
          !limit.isShared(),
          "rate-limit.instances",
          "is required with "
              + problems.key("rate-limit.redis-url")
              + ". Set it to the fleet's size");
    } else {
      problems.within("rate-limit.instances", instances, 1, 10_000);
      problems.require(
          limit.isShared(),
          "rate-limit.instances",
          "needs " + problems.key("rate-limit.redis-url"));
    }
  }

  private void checkFallback(RouteProperties settings) {
    String body = settings.fallback().body();
    problems.require(
        body == null || !body.contains("\uFFFD"),
        "fallback.body",
        "holds bytes that are not UTF-8. Save the file as UTF-8, or set a UTF-8 locale");
    if (body != null) {
      problems.parsing("fallback.body", () -> Fallback.typeOf(body));
    }
    Integer status = settings.fallback().status();
    if (status != null) {
      problems.within("fallback.status", status, 200, 599);
      problems.require(body != null, "fallback.status", "needs " + problems.key("fallback.body"));
    } else {
      // An empty variable is how templates say "unset".
      problems.require(
          body == null || body.isEmpty(),
          "fallback.status",
          "is required with "
              + problems.key("fallback.body")
              + ". Proxies such as nginx read only the status, and take any 2xx as an approval");
    }
  }
}
