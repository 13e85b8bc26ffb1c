package dev.checkgate.wiring;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.dns.HostResolver;
import dev.checkgate.group.Group;
import dev.checkgate.io.EventLoops;
import dev.checkgate.route.ForwardedHeaders;
import dev.checkgate.route.Upstream;
import dev.checkgate.settings.RouteProperties;
import dev.checkgate.settings.Settings;
import dev.checkgate.settings.UpstreamSettings;
import dev.checkgate.telemetry.RouteMeters;
import dev.checkgate.telemetry.Tracing;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.transport.WebClientTransport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Builds a route's validators, or its backup. They keep their limit, breakers and connections
 * through a reload as far as their settings allow.
 *
 * @param tracing null while tracing is off
 */
record UpstreamFactory(
    EventLoops loops, HostResolver resolver, RouteMeters meters, @Nullable Tracing tracing) {

  /**
   * @param allNew whether it has validators, and none of them was in use before
   * @param activate gives the parts their new settings, and cannot fail
   */
  record Prepared(
      Upstream upstream, List<Validator> validators, boolean allNew, Runnable activate) {}

  Prepared prepare(Settings shared, UpstreamSettings settings, Parts parts) {
    String route = settings.route().name();
    // The same URL may be both, with two keys.
    String role = settings.isBackup() ? "backup " : "";
    Map<Validator, WebClientTransport.Options> validators = new LinkedHashMap<>();
    boolean anyStays = settings.urls().isEmpty();
    for (ValidatorUrl url : settings.urls()) {
      WebClientTransport.Options options = options(shared, settings, url);
      List<?> identity = List.of(route, role, url, Optional.ofNullable(options.tls()));
      anyStays |= parts.canTakeOver(Validator.class, identity);
      validators.put(
          parts.takeOverOrMake(
              Validator.class,
              identity,
              () -> new Validator(role + url.name(), url, options, resolver, loops)),
          options);
    }
    // What was learnt says nothing about validators that are all new.
    List<?> ofGroup = List.of(route, role, validators.isEmpty());
    Supplier<Group.Shared> fresh =
        () ->
            new Group.Shared(
                new Permits(role + "route " + route, limit(settings), longestHold(settings)));
    Group.Shared learnt =
        anyStays
            ? parts.takeOverOrMake(Group.Shared.class, ofGroup, fresh)
            : parts.add(Group.Shared.class, ofGroup, fresh.get());
    // A check under way keeps its group, so it never brings its key to a validator of later
    // settings.
    List<Validator> urls = List.copyOf(validators.keySet());
    Group group = parts.takeOverOrMake(Group.class, List.of(learnt, urls), () -> new Group(learnt));
    return new Prepared(
        new Upstream(
            group,
            settings.route().properties().maxWait(),
            forwarded(settings),
            repeats(settings.properties()),
            tracing == null ? UnaryOperator.identity() : tracing::ofAttempts),
        urls,
        !anyStays,
        () -> {
          validators.forEach(Validator::setOptions);
          group.permits().reconfigure(limit(settings), longestHold(settings));
          group.setBacked(!settings.isBackup() && !settings.route().backup().urls().isEmpty());
          group.setMaxPause(settings.properties().maxPause());
          group.follow(
              urls.stream().map(Validator::discovery).toList(), () -> meters.membersChanged(route));
        });
  }

  private static ForwardedHeaders forwarded(UpstreamSettings settings) {
    List<String> names = new ArrayList<>(settings.properties().forwardHeaders());
    if (settings.route().properties().response() == RouteProperties.ResponseMode.ENVELOPE) {
      names.add(
          "accept-encoding"); // The envelope's own, which asks for an answer that it can read.
    }
    return new ForwardedHeaders(names);
  }

  private static Upstream.Repeats repeats(RouteProperties.Validator validator) {
    if (!validator.idempotent()) {
      return Upstream.Repeats.NEVER;
    }
    return validator.hedge() ? Upstream.Repeats.RESEND_AND_HEDGE : Upstream.Repeats.RESEND;
  }

  private static Limit limit(UpstreamSettings settings) {
    RouteProperties.Bulkhead bulkhead = settings.route().properties().bulkhead();
    return bulkhead.adaptive()
        ? new AdaptiveLimit(bulkhead.maxConcurrent(), longestHold(settings).toNanos() / 1e9)
        : new FixedLimit(bulkhead.maxConcurrent());
  }

  /**
   * Without a cache or a backup, a blocking check also runs under the permit, and only the SLA
   * bounds it.
   */
  private static Duration longestHold(UpstreamSettings settings) {
    RouteProperties route = settings.route().properties();
    Duration whole = route.sla().minus(Deadline.MARGIN);
    boolean blocks =
        !route.blocking().jars().isEmpty()
            && route.cache().ttl() == null
            && route.backup().urls().isEmpty();
    return blocks || whole.compareTo(settings.timeout()) < 0 ? whole : settings.timeout();
  }

  private static WebClientTransport.Options options(
      Settings shared, UpstreamSettings settings, ValidatorUrl url) {
    RouteProperties route = settings.route().properties();
    return new WebClientTransport.Options(
        route.bulkhead().maxConcurrent(),
        settings.timeout(),
        settings.idleTimeout(),
        WebClientTransport.Options.MAX_LIFE,
        route.maxBodyBytes(),
        url.scheme() == ValidatorUrl.Scheme.HTTPS ? shared.tls().towards(settings) : null);
  }
}
