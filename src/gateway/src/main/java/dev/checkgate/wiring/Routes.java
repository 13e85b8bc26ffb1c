package dev.checkgate.wiring;

import dev.checkgate.route.RouteTable;
import dev.checkgate.settings.Settings;
import dev.checkgate.settings.StartupException;
import dev.checkgate.telemetry.RouteMeters;
import dev.checkgate.telemetry.RouteMetrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The routes in force. New settings replace them all at once, or not at all. */
public final class Routes implements AutoCloseable {
  /** New validators get this long for DNS. Names that take longer join when they resolve. */
  private static final Duration FIRST_LOOK_UP = Duration.ofSeconds(5);

  private record InForce(Settings settings, List<RouteMetrics> routes, RouteTable table) {}

  private final RouteFactory factory;
  private final RouteMeters meters;
  private final Scheduler timer;

  /** Parts that have been replaced, and that exchanges under way may still use. */
  private final Set<Parts> retiring = new HashSet<>();

  private Parts parts = new Parts();

  private long earlierExchangesEndBy = System.nanoTime();
  private volatile InForce inForce;
  private volatile boolean reloadRefused;

  Routes(Settings settings, RouteFactory factory, RouteMeters meters, Scheduler timer) {
    this.factory = factory;
    this.meters = meters;
    this.timer = timer;
    this.inForce = build(settings, route -> {});
  }

  public Settings settings() {
    return inForce.settings();
  }

  /** Whether the last reload was refused, so that the files are not what is in force. */
  public boolean isReloadRefused() {
    return reloadRefused;
  }

  public void setReloadRefused(boolean refused) {
    reloadRefused = refused;
  }

  Duration uploadTimeout() {
    return settings().properties().uploadTimeout();
  }

  RouteTable table() {
    return inForce.table();
  }

  public List<RouteMetrics> list() {
    return inForce.routes();
  }

  /**
   * Puts new settings in force. Checks under way finish on the stages that they began on.
   *
   * @throws StartupException if they cannot be used; nothing has then changed
   */
  public synchronized void replace(Settings next) {
    Parts before = parts;
    Duration longestExchange = longestExchange();
    inForce = build(next, Routes::requireAnAddress);
    earlierExchangesEndBy = System.nanoTime() + longestExchange.toNanos();
    Parts replaced = before.without(parts);
    retiring.add(replaced);
    Mono.delay(longestExchange, timer)
        .publishOn(Schedulers.boundedElastic())
        .subscribe(over -> release(replaced));
  }

  /** How long an exchange may still take, under these settings or any earlier ones. */
  public synchronized Duration longestExchange() {
    return Duration.ofNanos(
        Math.max(
            settings().longestExchange().toNanos(), earlierExchangesEndBy - System.nanoTime()));
  }

  private InForce build(Settings settings, Consumer<RouteFactory.Prepared> vet) {
    Parts next = parts.successor();
    List<RouteFactory.Prepared> prepared = new ArrayList<>();
    try {
      settings.routes().forEach(route -> prepared.add(factory.prepare(settings, route, next)));
      Flux.fromIterable(prepared)
          .flatMapIterable(RouteFactory.Prepared::upstreams)
          .flatMapIterable(UpstreamFactory.Prepared::validators)
          .concatMap(Validator::firstLookUp)
          .take(FIRST_LOOK_UP)
          .blockLast();
      prepared.forEach(vet);
    } catch (RuntimeException failure) {
      next.without(parts).close();
      throw failure;
    }
    parts = next.alone();
    List<RouteMetrics> routes = prepared.stream().map(route -> route.activate().get()).toList();
    meters.setRoutes(routes);
    return new InForce(
        settings, routes, new RouteTable(routes.stream().map(RouteMetrics::route).toList()));
  }

  /** A mistyped host must not take over checks that are being answered. */
  private static void requireAnAddress(RouteFactory.Prepared route) {
    UpstreamFactory.Prepared first = route.upstreams().get(0);
    if (first.allNew()
        && first.validators().stream().noneMatch(each -> each.discovery().isResolved())) {
      throw new StartupException(
          route.settings().key("validator.urls") + " has no host that resolves.");
    }
  }

  private synchronized void release(Parts replaced) {
    if (retiring.remove(replaced)) {
      replaced.close();
    }
  }

  @Override
  public synchronized void close() {
    List.copyOf(retiring).forEach(this::release);
    parts.close();
  }
}
