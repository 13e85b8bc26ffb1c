package dev.checkgate.settings;

import dev.checkgate.core.Deadline;
import dev.checkgate.quota.RedisUrl;
import dev.checkgate.route.ForwardedHeaders;
import dev.checkgate.route.RoutePath;
import dev.checkgate.transport.ValidatorUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;

/**
 * Finds the settings that are out of range or contradict each other. Boot's way, Bean Validation,
 * would add Hibernate Validator to every start for a dozen ranges. The other rules would still be
 * code, and its messages would not say that a route inherited the value.
 */
final class SettingsRules {
  private static final Duration MILLISECOND = Duration.ofMillis(1);
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration WEEK = Duration.ofDays(7);

  private final List<String> problems = new ArrayList<>();

  private final String prefix;
  private Set<String> inherited = Set.of();

  private SettingsRules(String prefix) {
    this.prefix = prefix;
  }

  static List<String> problems(CheckgateProperties shared, List<RouteSettings> routes) {
    var rules = new SettingsRules(RouteSettings.TOP_LEVEL);
    rules.checkShared(shared);
    Map<List<?>, String> pathKeys = new HashMap<>();
    for (RouteSettings route : routes) {
      var own = new SettingsRules(route.prefix());
      own.inherited = route.inherited();
      RouteProperties settings = route.properties();
      own.checkRequests(route, pathKeys);
      own.checkSources(settings);
      own.checkHeaders(settings);
      own.checkTimes(settings);
      own.checkLimits(settings);
      own.checkQuota(settings.rateLimit());
      own.checkCache(settings);
      own.checkFallback(settings);
      rules.problems.addAll(own.problems);
    }
    rules.checkCacheSizes(routes);
    return rules.problems;
  }

  /** The top-level keys that are given and that only the default route would read. */
  static List<String> withoutDefaultRoute(Binder binder) {
    var rules = new SettingsRules(RouteSettings.TOP_LEVEL);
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
    return rules.problems;
  }

  private void checkShared(CheckgateProperties settings) {
    within("upload-timeout", settings.uploadTimeout(), MILLISECOND);
    within("warm-up", settings.warmUp(), Duration.ZERO);
    within("drain", settings.drain(), Duration.ZERO);
    require(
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
    try {
      RoutePath path = route.path();
      String first = pathKeys.putIfAbsent(List.of(path.segments(), path.isPrefix()), key("path"));
      require(first == null, "path", "(" + path + ") is the same as " + first);
    } catch (IllegalArgumentException malformed) {
      report("path", String.valueOf(malformed.getMessage()));
    }
    try {
      require(
          !route.methods().echoHeaders() || route.properties().validator().headers().isEmpty(),
          "methods",
          "must not have TRACE or TRACK, whose answers would show callers "
              + key("validator.headers"));
    } catch (IllegalArgumentException malformed) {
      report("methods", String.valueOf(malformed.getMessage()));
    }
  }

  private void checkSources(RouteProperties settings) {
    List<String> urls = settings.validator().urls();
    require(
        settings.hasSource(),
        "validator.urls",
        "is not set. Name a validator, or a blocking check in "
            + key("blocking.jars")
            + ". To try Checkgate without either, run 'demo'");
    Set<String> names = new HashSet<>();
    for (int i = 0; i < urls.size(); i++) {
      String entry = "entry " + (i + 1) + " ";
      try {
        boolean isNew = names.add(ValidatorUrl.parse(urls.get(i)).name());
        require(isNew, "validator.urls", entry + "repeats an earlier one");
      } catch (IllegalArgumentException malformed) {
        report("validator.urls", entry + malformed.getMessage());
      }
    }
  }

  private void checkHeaders(RouteProperties settings) {
    RouteProperties.Validator validator = settings.validator();
    problems.addAll(HeaderSettings.problems(key("validator.headers"), validator.headers()));
    require(
        validator.headers().isEmpty() || !validator.urls().isEmpty(),
        "validator.headers",
        "needs " + key("validator.urls"));
    List<String> names = validator.forwardHeaders();
    require(
        names.equals(List.of(ForwardedHeaders.ANY))
            || names.stream()
                .allMatch(
                    name -> HeaderSettings.NAME.matcher(name).matches() && !name.contains("*")),
        "validator.forward-headers",
        "must be a list of whole names such as Authorization,Cookie, or * alone");
    require(
        names.stream().noneMatch("host"::equalsIgnoreCase),
        "validator.forward-headers",
        "has Host, which is always the validator's own. The caller's is in X-Forwarded-Host");
  }

  private void checkCache(RouteProperties settings) {
    RouteProperties.Cache cache = settings.cache();
    within("cache.ttl", cache.ttl(), Duration.ZERO, WEEK);
    within("cache.stale-if-error", cache.staleIfError(), Duration.ZERO, WEEK);
    require(cache.maxSize().toKilobytes() >= 1, "cache.max-size", "must be at least 1KB");
    require(
        cache.ttl() != null || cache.staleIfError().isZero(),
        "cache.stale-if-error",
        "needs " + key("cache.ttl") + ", which may be 0");
    require(
        cache.ttl() == null || !settings.validator().urls().isEmpty(),
        "cache.ttl",
        "needs " + key("validator.urls"));
  }

  private void checkCacheSizes(List<RouteSettings> routes) {
    List<RouteSettings> cached =
        routes.stream().filter(route -> route.properties().cache().ttl() != null).toList();
    double bytes =
        cached.stream().mapToDouble(route -> route.properties().cache().maxSize().toBytes()).sum();
    long most = CheckgateProperties.cacheBudgetBytes();
    if (bytes > most) {
      problems.add(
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
    Duration timeout = settings.validator().timeout();
    Duration maxWait = settings.bulkhead().maxWait();
    within("sla", sla, Deadline.MARGIN.plus(MILLISECOND));
    within("validator.idle-timeout", settings.validator().idleTimeout(), Duration.ZERO);
    String theSla = key("sla") + " (" + text(sla) + ")";
    // Left unset, these two follow the SLA.
    if (timeout != null) {
      within("validator.timeout", timeout, MILLISECOND);
      require(
          timeout.compareTo(sla) <= 0,
          "validator.timeout",
          "(" + text(timeout) + ") is above " + theSla);
    }
    if (maxWait != null) {
      within("bulkhead.max-wait", maxWait, Duration.ZERO);
      require(
          maxWait.compareTo(sla) < 0,
          "bulkhead.max-wait",
          "(" + text(maxWait) + ") uses up " + theSla);
    }
  }

  private void checkLimits(RouteProperties settings) {
    within("bulkhead.max-concurrent", settings.bulkhead().maxConcurrent(), 1, 1_000_000);
    within("rate-limit.per-second", settings.rateLimit().perSecond(), 1, Integer.MAX_VALUE);
    within("rate-limit.burst", settings.rateLimit().burst(), 1, Integer.MAX_VALUE - 1);
    within("blocking.threads", settings.blocking().threads(), 1, 1_000_000);
    // Large bodies may use three quarters of the budget, and a check has a request and an answer.
    long largest = Math.min(1 << 30, CheckgateProperties.bodyBudgetBytes() * 3 / 8);
    long maxBody = settings.maxBody().toBytes();
    require(maxBody > 0, "max-body", "must be above zero");
    require(
        maxBody <= largest,
        "max-body",
        "is above the " + (largest >> 20) + "MB that this heap allows. Lower it or raise -Xmx");
  }

  private void checkQuota(RouteProperties.RateLimit limit) {
    if (limit.isShared()) {
      try {
        RedisUrl.parse(limit.redisUrl());
      } catch (IllegalArgumentException malformed) {
        report("rate-limit.redis-url", String.valueOf(malformed.getMessage()));
      }
    }
    Integer instances = limit.instances();
    if (instances == null) {
      require(
          !limit.isShared(),
          "rate-limit.instances",
          "is required with " + key("rate-limit.redis-url") + ". Set it to the fleet's size");
    } else {
      within("rate-limit.instances", instances, 1, 10_000);
      require(limit.isShared(), "rate-limit.instances", "needs " + key("rate-limit.redis-url"));
    }
  }

  private void checkFallback(RouteProperties settings) {
    String body = settings.fallback().body();
    require(
        body == null || !body.contains("\uFFFD"),
        "fallback.body",
        "holds bytes that are not UTF-8. Save the file as UTF-8, or set a UTF-8 locale");
    Integer status = settings.fallback().status();
    if (status != null) {
      within("fallback.status", status, 200, 599);
      require(body != null, "fallback.status", "needs " + key("fallback.body"));
    } else {
      // An empty variable is how templates say "unset".
      require(
          body == null || body.isEmpty(),
          "fallback.status",
          "is required with "
              + key("fallback.body")
              + ". Proxies such as nginx read only the status, and take any 2xx as an approval");
    }
  }

  private void within(String key, @Nullable Duration value, Duration least) {
    within(key, value, least, HOUR);
  }

  private void within(String key, @Nullable Duration value, Duration least, Duration most) {
    if (value != null && (value.compareTo(least) < 0 || value.compareTo(most) > 0)) {
      report(
          key, "must be from " + text(least) + " to " + most.toHours() + "h, not " + text(value));
    }
  }

  private void within(String key, @Nullable Integer value, int least, int most) {
    if (value != null && (value < least || value > most)) {
      report(key, "must be from " + least + " to " + most + ", not " + value);
    }
  }

  private void require(boolean holds, String key, String otherwise) {
    if (!holds) {
      report(key, otherwise);
    }
  }

  private void report(String key, String problem) {
    String end = inherited.contains(key) ? ". It is inherited from the top level." : ".";
    problems.add(key(key) + " " + problem + end);
  }

  private String key(String rest) {
    return prefix + "." + rest;
  }

  private static String text(Duration duration) {
    return duration.toMillis() + "ms";
  }
}
