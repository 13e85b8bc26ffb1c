package dev.checkgate.config;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.CheckListener;
import dev.checkgate.io.EventLoops;
import dev.checkgate.server.CheckHandler;
import dev.checkgate.server.CheckHandler.Phase;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.telemetry.BothListeners;
import dev.checkgate.telemetry.CheckMeters;
import dev.checkgate.telemetry.DecisionLog;
import dev.checkgate.telemetry.LogFile;
import dev.checkgate.telemetry.ManagementServer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.ChannelBindException;

/** One running gateway: it listens, warms up, serves, drains and closes. */
public final class Gateway implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Gateway.class);

  /** Time for a request that crossed our goodbye on the wire to arrive. */
  private static final Duration CROSSING = Duration.ofMillis(200);

  private final Resources resources = new Resources();
  private final Setup setup;
  private final EventLoops loops;
  private final CheckHandler handler;
  private final TrafficServer server;
  private final @Nullable ManagementServer management;

  /** Starts to listen. {@code /healthz} says 503 until {@link #becomeReady}. */
  public Gateway(Setup setup, EventLoops loops) {
    this.setup = setup;
    this.loops = loops;
    Settings settings = setup.settings();
    var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    var budget = new BodyBudget(Settings.bodyBudgetBytes());
    try {
      handler =
          new CheckHandler(
              new CheckHandler.Options(
                  settings.path(),
                  settings.sla(),
                  settings.validator().timeout(),
                  settings.maxBodyBytes(),
                  settings.uploadTimeout()),
              loops,
              budget,
              new Pipeline(setup, loops, registry, resources).assemble(),
              listener(registry));
      var options =
          new TrafficServer.Options(
              setup.traffic(),
              settings.bulkhead().maxConcurrent(),
              settings.uploadTimeout(),
              setup.tls().callers());
      server =
          listen(
              InstanceVariables.LISTEN_ADDR,
              () -> new TrafficServer(options, loops, budget, handler));
      new Gauges(registry).watch(server, budget);
      InetSocketAddress address = setup.management();
      management =
          address == null
              ? null
              : listen("management.server.port", () -> new ManagementServer(address, registry));
    } catch (RuntimeException failure) {
      resources.close();
      throw failure;
    }
  }

  private CheckListener listener(PrometheusMeterRegistry registry) {
    var meters = new CheckMeters(registry, setup.name(), setup.settings().sla());
    Settings.DecisionLog wanted = setup.settings().decisionLog();
    if (wanted.path().isEmpty()) {
      return meters;
    }
    try {
      var file = new LogFile(Path.of(wanted.path()));
      var decisions = new DecisionLog(file, wanted.outcomes(), setup.name(), registry);
      return new BothListeners(meters, resources.add(decisions));
    } catch (IOException | InvalidPathException unusable) {
      throw new StartupException(
          "checkgate.decision-log.path: cannot write %s. It must be a regular file that this user may read and write, in a folder that exists (%s)."
              .formatted(wanted.path(), unusable));
    }
  }

  private <T extends AutoCloseable> T listen(String key, Supplier<T> bind) {
    try {
      return resources.add(bind.get());
    } catch (ChannelBindException taken) {
      throw new StartupException(
          "%s: cannot listen on %s:%d. The port is taken, or the address is not this machine's."
              .formatted(key, taken.localHost(), taken.localPort()));
    }
  }

  /** Warms up, then turns {@code /healthz} to 200. */
  public void becomeReady() {
    WarmUp.run(setup, loops);
    handler.enter(Phase.READY);
  }

  public InetSocketAddress address() {
    return server.address();
  }

  public Optional<InetSocketAddress> managementAddress() {
    return Optional.ofNullable(management).map(ManagementServer::address);
  }

  /** Serves on while balancers notice the 503, then answers what was accepted and closes. */
  public void drainAndClose() {
    Settings settings = setup.settings();
    handler.enter(Phase.DRAINING);
    log.info("Draining for {} ms", settings.drain().toMillis());
    Mono.delay(settings.drain()).block();
    server.stopTakingWork();
    // The longest exchange: a slow upload, the check, and a slow reader.
    Duration longest = settings.uploadTimeout().multipliedBy(2).plus(settings.sla());
    Flux.interval(CROSSING, Duration.ofMillis(20))
        .takeUntil(tick -> handler.openExchanges() == 0)
        .take(longest)
        .blockLast();
    close();
    log.info("Stopped");
  }

  @Override
  public void close() {
    resources.close();
  }
}
