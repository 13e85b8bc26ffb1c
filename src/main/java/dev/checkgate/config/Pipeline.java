package dev.checkgate.config;

import dev.checkgate.admission.CpuGuard;
import dev.checkgate.admission.RateLimit;
import dev.checkgate.admission.Slots;
import dev.checkgate.admission.WaitingRoom;
import dev.checkgate.blocking.BlockingStage;
import dev.checkgate.blocking.BlockingThreads;
import dev.checkgate.blocking.Plugins;
import dev.checkgate.check.Checker;
import dev.checkgate.group.Timeout;
import dev.checkgate.group.Validator;
import dev.checkgate.group.Validators;
import dev.checkgate.io.EventLoops;
import dev.checkgate.quota.FleetQuota;
import dev.checkgate.route.Envelope;
import dev.checkgate.route.Fallback;
import dev.checkgate.transport.Endpoint;
import dev.checkgate.transport.ValidatorUrl;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Assembles the stages. {@link #assemble} is the place to start reading. */
final class Pipeline {
  private final Setup setup;
  private final Settings settings;
  private final EventLoops loops;
  private final Resources resources;
  private final Gauges gauges;
  private final Slots slots;

  Pipeline(Setup setup, EventLoops loops, MeterRegistry registry, Resources resources) {
    this.setup = setup;
    this.settings = setup.settings();
    this.loops = loops;
    this.resources = resources;
    this.gauges = new Gauges(registry);
    Settings.Bulkhead bulkhead = settings.bulkhead();
    boolean blocking = !settings.blocking().jars().isEmpty();
    this.slots = new Slots(bulkhead.maxConcurrent(), bulkhead.adaptive(), blocking);
  }

  /** The stages, in the order that a check meets them. */
  Checker assemble() {
    List<UnaryOperator<Checker>> stages =
        List.of(
            // Outermost, so that it can stand in for a refusal by any stage below.
            this::fallback,
            // First of the refusals: the cheapest, and it uses up no quota.
            this::cpuGuard,
            // Before the waiting room: a check over the quota must not take a place in it.
            this::rateLimit,
            // Above the bulkhead, so that in_flight_peak counts waiting checks too.
            this::envelope,
            // The waiting room, and behind it the bulkhead with its adaptive limit.
            this::bulkhead,
            // Inside the bulkhead, which thereby bounds blocking work as well.
            this::blockingCheck);
    // Last: resend > balancer > breaker > timeout > WebClient.
    Checker checker = validators();
    for (int i = stages.size() - 1; i >= 0; i--) {
      checker = stages.get(i).apply(checker);
    }
    return checker;
  }

  private Checker fallback(Checker next) {
    String body = settings.fallback().body();
    // An empty variable is how templates say "unset", and must not turn on an empty 200.
    return body == null || (body.isEmpty() && settings.fallback().status() == null)
        ? next
        : new Fallback(Objects.requireNonNullElse(settings.fallback().status(), 200), body, next);
  }

  private Checker cpuGuard(Checker next) {
    var guard = new CpuGuard(loops::behindNanos, next);
    gauges.watch(guard);
    return guard;
  }

  private Checker rateLimit(Checker next) {
    Settings.RateLimit limit = settings.rateLimit();
    if (!limit.isShared()) {
      return new RateLimit(limit.perSecond(), next);
    }
    int instances = Objects.requireNonNull(limit.instances());
    FleetQuota quota;
    try {
      quota = resources.add(new FleetQuota(limit.redisUrl(), limit.perSecond(), instances));
    } catch (IllegalArgumentException malformed) {
      throw new StartupException("checkgate.rate-limit.redis-url " + malformed.getMessage() + ".");
    }
    gauges.watch(quota);
    return new RateLimit(quota.limiter(), next);
  }

  private Checker envelope(Checker next) {
    return settings.response() == Settings.Response.ENVELOPE
        ? new Envelope(setup.name(), next)
        : next;
  }

  private Checker bulkhead(Checker next) {
    var room = new WaitingRoom(slots, settings.bulkhead().maxWait(), next);
    gauges.watch(slots, room);
    return room;
  }

  private Checker blockingCheck(Checker next) {
    Settings.Blocking blocking = settings.blocking();
    if (blocking.jars().isEmpty()) {
      return next;
    }
    Plugins plugins;
    try {
      plugins = resources.add(new Plugins(blocking.jars().stream().map(Path::of).toList()));
    } catch (IllegalArgumentException unusable) {
      throw new StartupException("checkgate.blocking.jars: " + unusable.getMessage() + ".");
    }
    int count = Objects.requireNonNullElse(blocking.threads(), slots.ceiling());
    var threads = resources.add(new BlockingThreads(count));
    gauges.watch(threads);
    return new BlockingStage(plugins, threads, next);
  }

  private Checker validators() {
    List<Validator> members = settings.validator().urls().stream().map(this::validator).toList();
    if (members.isEmpty()) {
      return BlockingStage.NO_VALIDATOR;
    }
    var validators = new Validators(members, settings.validator().idempotent(), slots);
    gauges.watch(validators);
    return validators;
  }

  private Validator validator(String text) {
    ValidatorUrl url = ValidatorUrl.parse(text);
    var options =
        new Endpoint.Options(
            slots.ceiling(),
            settings.validator().timeout(),
            settings.validator().idleTimeout(),
            settings.maxBodyBytes(),
            url.protocol() == ValidatorUrl.Protocol.HTTPS ? setup.tls().validators() : null);
    // The timeout is inside the breaker, which would otherwise see only a cancel.
    return new Validator(
        url.name(), new Timeout(url.name(), resources.add(new Endpoint(url, options, loops))));
  }
}
