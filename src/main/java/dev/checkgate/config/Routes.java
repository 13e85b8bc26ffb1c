package dev.checkgate.config;

import dev.checkgate.route.Route;
import dev.checkgate.route.RouteTable;
import dev.checkgate.telemetry.RouteMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Every route, from start-up to shutdown. */
final class Routes implements MeterBinder, AutoCloseable {
  /** Start-up waits this long for DNS. Names that take longer join when they resolve. */
  private static final Duration FIRST_LOOK_UP = Duration.ofSeconds(5);

  private final List<RouteFactory.Parts> all = new ArrayList<>();

  Routes(List<RouteSettings> settings, RouteFactory factory, Scheduler dnsTimer) {
    try {
      settings.forEach(route -> all.add(factory.create(route)));
      Mono.when(all.stream().map(parts -> parts.discovery().start(dnsTimer)).toList())
          .take(FIRST_LOOK_UP)
          .block();
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  List<Route> list() {
    return all.stream().map(RouteFactory.Parts::route).toList();
  }

  RouteTable table() {
    return new RouteTable(list());
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (RouteFactory.Parts parts : all) {
      parts.groupMetrics().bindTo(registry);
      new RouteMetrics(parts.route(), parts.quota(), parts.blocking()).bindTo(registry);
    }
  }

  @Override
  public void close() {
    all.forEach(RouteFactory.Parts::close);
  }
}
