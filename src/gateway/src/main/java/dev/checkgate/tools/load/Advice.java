package dev.checkgate.tools.load;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.wire.Target;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A finding and the gateway's settings for it. This is the JSON report of {@code size}.
 *
 * <p>The gateway's limit adapts by itself, and a bound near the capacity would refuse random
 * bursts. So the ceiling and the rate limit are only ever raised, where their defaults would bind.
 *
 * @param maxConcurrent the ceiling to use, or 0 if no rate held
 */
record Advice(@JsonUnwrapped Finding finding, int maxConcurrent, Map<String, String> settings) {
  static final int DEFAULT_CEILING = 2000;
  static final int DEFAULT_RATE_LIMIT = 10_000;
  private static final int MAX_CEILING = 1_000_000;
  private static final int MIN_MARGIN_MS = 50;

  static Advice of(Finding found, Target target, Duration timeout) {
    if (found.capacity() == 0) {
      return new Advice(found, 0, Map.of());
    }
    Map<String, String> settings = new LinkedHashMap<>();
    HttpMethod method = target.request().method();
    if (target.request().grpc()) {
      // A gRPC client cannot be pointed at the default path.
      settings.put("checkgate.path", target.url().getRawPath());
    } else if (!method.equals(HttpMethod.POST)) {
      settings.put("checkgate.methods", method.name());
    }
    settings.put("checkgate.validator.urls", target.label());
    long ms = timeout.toMillis();
    settings.put("checkgate.validator.timeout", ms + "ms");
    // The gateway's own proportions, which leave room for the wait for a permit.
    settings.put("checkgate.sla", (ms + Math.max(ms / 5, MIN_MARGIN_MS)) + "ms");
    int ceiling = ceilingFor(found);
    if (ceiling > DEFAULT_CEILING) {
      settings.put("checkgate.bulkhead.max-concurrent", Integer.toString(ceiling));
    }
    if (found.peakPerSecond() >= DEFAULT_RATE_LIMIT * 0.9) {
      settings.put("checkgate.rate-limit.per-second", Integer.toString(2 * found.peakPerSecond()));
    }
    return new Advice(found, Math.max(ceiling, DEFAULT_CEILING), settings);
  }

  private static int ceilingFor(Finding found) {
    // A validator that slows under load holds more checks than its unloaded latency suggests.
    double inFlight =
        found.steps().stream()
            .filter(step -> step.verdict() == Step.Verdict.HELD)
            .mapToDouble(step -> step.rate() * step.meanMs() / 1000)
            .reduce(found.inFlight(), Math::max);
    // With random arrivals, the number in flight has a standard deviation of its root.
    return (int) Math.min(MAX_CEILING, inFlight + 3 * Math.sqrt(inFlight));
  }

  /** As a properties file holds them. */
  String lines() {
    var text = new StringBuilder();
    settings.forEach((key, value) -> text.append(key + "=" + value + "\n"));
    return text.toString();
  }
}
