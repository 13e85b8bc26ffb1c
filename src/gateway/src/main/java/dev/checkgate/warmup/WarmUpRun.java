package dev.checkgate.warmup;

import dev.checkgate.io.EventLoops;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.settings.InstanceVariables;
import dev.checkgate.settings.RouteSettings;
import dev.checkgate.settings.Settings;
import dev.checkgate.settings.TracingSettings;
import dev.checkgate.settings.UpstreamSettings;
import dev.checkgate.wiring.GatewayConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/**
 * Drives a throwaway gateway, built by the same {@link GatewayConfiguration} from the same
 * settings. Only what reaches outside the process is replaced, so the real validators, metrics,
 * limit and quota see nothing.
 */
public record WarmUpRun(Settings real, ConfigurableEnvironment environment, EventLoops loops) {
  private static final Logger log = LoggerFactory.getLogger(WarmUp.class);

  /** Runs until compilation has settled, and returns how many checks were answered. */
  public long run(Duration atMost, BooleanSupplier stopped) {
    try (var traffic = new WarmUpTraffic(real, loops)) {
      List<PropertySource<?>> sources = new ArrayList<>();
      sources.add(new MapPropertySource("warm-up", replacements(traffic)));
      environment.getPropertySources().stream()
          .filter(
              source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
          .forEach(sources::add);
      try (var copy = GatewayConfiguration.context(sources, loops, traffic.bundles())) {
        copy.refresh();
        long end = System.nanoTime() + atMost.toNanos();
        var compilation = Compilation.ofThisJvm();
        int port = copy.getBean(TrafficServer.class).address().getPort();
        long checks =
            traffic.send(
                port,
                soFar ->
                    stopped.getAsBoolean()
                        || System.nanoTime() - end > 0
                        || compilation.hasSettled(soFar));
        log.info("Warmed up with {} checks against an internal validator", checks);
        return checks;
      }
    }
  }

  private Map<String, Object> replacements(WarmUpTraffic traffic) {
    Map<String, Object> values = new HashMap<>();
    // What reaches outside the process.
    values.put(InstanceVariables.LISTEN_ADDR, "");
    values.put("server.address", traffic.host());
    values.put("server.port", "0");
    // The status page counts each check, but only if it has a port.
    values.put("management.server.address", "127.0.0.1");
    values.put("management.server.port", real.ports().management() == null ? -1 : 0);
    values.put("checkgate.decision-log.path", "");
    if (real.tracing().isOn()) {
      values.put(TracingSettings.OTLP + ".endpoint", traffic.collector());
    }
    if (real.tls().callers() != null) {
      values.put("server.ssl.bundle", WarmUpTraffic.BUNDLE);
      values.put("server.ssl.client-auth", real.ports().asksForCertificates() ? "want" : "none");
    }
    for (RouteSettings route : real.routes()) {
      replacements(route, traffic).forEach((key, value) -> values.put(route.key(key), value));
    }
    return values;
  }

  private Map<String, Object> replacements(RouteSettings route, WarmUpTraffic traffic) {
    Map<String, Object> values = new HashMap<>();
    for (UpstreamSettings upstream : route.upstreams()) {
      if (!upstream.isBackup() || !upstream.urls().isEmpty()) {
        replacements(upstream, traffic)
            .forEach((key, value) -> values.put(upstream.local(key), value));
      }
    }
    values.put("rate-limit.redis-url", "");
    values.put("rate-limit.instances", "");
    values.put("blocking.jars", "");

    if (route.properties().cache().ttl() != null) {
      values.put("cache.ttl", "20ms");
    }

    // Some checks wait and some are refused. Code that the JIT has never seen run would be thrown
    // away and compiled again at the worst moment, as overload begins.
    values.put("bulkhead.max-concurrent", WarmUpTraffic.CALLERS * 3 / 4);
    values.put("bulkhead.max-wait", "5ms");

    values.put("sla", "1h");
    values.put("rate-limit.per-second", 1_000_000);
    values.put("rate-limit.burst", 1000);
    return values;
  }

  private Map<String, Object> replacements(UpstreamSettings upstream, WarmUpTraffic traffic) {
    Map<String, Object> values = new HashMap<>();
    values.put("urls", traffic.validatorsFor(upstream.urls()));
    values.put("proxy", "");
    if (real.tls().towards(upstream) != null) {
      values.put("ssl-bundle", WarmUpTraffic.BUNDLE);
    }
    if (!upstream.forwardsAll()) {
      values.put("forward-headers", WarmUpTraffic.VARIANT + "," + WarmUpValidator.HANG);
    }
    // Cold code is slow, and no breaker is to open over that.
    values.put("timeout", "30s");
    return values;
  }
}
