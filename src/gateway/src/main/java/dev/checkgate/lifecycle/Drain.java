package dev.checkgate.lifecycle;

import dev.checkgate.server.CheckHandler;
import dev.checkgate.server.Readiness;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.settings.CheckgateProperties;
import dev.checkgate.wiring.Routes;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** At shutdown, serves on while balancers notice the 503, and then answers what was accepted. */
final class Drain implements SmartLifecycle {
  private static final Logger log = LoggerFactory.getLogger(Drain.class);

  /** Time for a request that was already on the wire when the port closed to arrive. */
  private static final Duration IN_TRANSIT = Duration.ofMillis(200);

  private final Routes routes;
  private final TrafficServer server;
  private final CheckHandler handler;
  private final Readiness readiness;
  private volatile boolean running;

  Drain(Routes routes, TrafficServer server, CheckHandler handler, Readiness readiness) {
    this.routes = routes;
    this.server = server;
    this.handler = handler;
    this.readiness = readiness;
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public void stop() {
    CheckgateProperties properties = routes.settings().properties();
    readiness.enter(Readiness.Phase.DRAINING);
    log.info("Draining for {} ms", properties.drain().toMillis());
    Mono.delay(properties.drain()).block();
    server.stopTakingWork();

    Flux.interval(IN_TRANSIT, Duration.ofMillis(20))
        .takeUntil(tick -> handler.openExchanges() == 0)
        .take(routes.longestExchange())
        .blockLast();
    running = false;
    log.info("Stopped");
  }

  @Override
  public boolean isRunning() {
    return running;
  }
}
