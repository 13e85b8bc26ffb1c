package dev.checkgate.tools.load;

import dev.checkgate.tools.load.wire.Request;
import dev.checkgate.tools.load.wire.Target;
import dev.checkgate.tools.simulator.Simulator;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;

/** Gets the generator compiled against a simulator of its own, never against the target. */
final class GeneratorWarmUp {
  private static final int RATE = 3000;
  private static final int CONNECTIONS = 64;
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private GeneratorWarmUp() {}

  static void run(Target real, Duration duration) throws IOException, InterruptedException {
    if (duration.isZero()) {
      return;
    }
    Request rehearsal = real.request().rehearsal();
    String[] schemes = schemes(real);
    try (var simulator = Simulator.standIn(null)) {
      for (String scheme : schemes) {
        URI url = URI.create(scheme + "://127.0.0.1:" + simulator.address().getPort());
        try (var generator =
            new Generator(
                new Target(url, rehearsal, scheme.equals("h2c") ? 0 : CONNECTIONS, null))) {
          generator.run(
              new Plan(RATE, duration.dividedBy(schemes.length), PATIENCE, PATIENCE),
              progress -> true);
        }
      }
    }
  }

  private static String[] schemes(Target real) {
    if (real.request().grpc()) {
      return new String[] {"h2c"};
    }
    // Over TLS the target chooses the protocol, so both are rehearsed.
    return real.tls() == null
        ? new String[] {real.url().getScheme()}
        : new String[] {"h2c", "http"};
  }
}
