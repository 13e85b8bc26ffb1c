package dev.checkgate.tools.load;

import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;

/** Gets the generator compiled against a loopback server of its own, never against the target. */
final class GeneratorWarmUp {
  private static final int RATE = 3000;
  private static final int CONNECTIONS = 32;
  private static final int CHECKS_PER_CONNECTION = 8;
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private GeneratorWarmUp() {}

  static void run(Target real, Duration duration) throws IOException, InterruptedException {
    if (duration.isZero()) {
      return;
    }
    Mono<String> answer = Mono.just("{\"request_id\":\"\",\"backend\":\"rehearsal\"}");
    DisposableServer server =
        HttpServer.create()
            .host("127.0.0.1")
            .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
            // So that connecting is rehearsed as well: a run over HTTP/1.1 starts with a lot of it.
            .maxKeepAliveRequests(CHECKS_PER_CONNECTION)
            .handle((request, response) -> request.receive().thenEmpty(response.sendString(answer)))
            .bindNow();
    // Over TLS the target chooses the protocol, so both are rehearsed.
    String[] schemes =
        real.tls() == null ? new String[] {real.url().getScheme()} : new String[] {"h2c", "http"};
    try {
      for (String scheme : schemes) {
        URI url = URI.create(scheme + "://127.0.0.1:" + server.port());
        try (var generator =
            new Generator(Target.of(url, scheme.equals("h2c") ? 0 : CONNECTIONS))) {
          generator.run(
              new Plan(RATE, duration.dividedBy(schemes.length), PATIENCE, PATIENCE),
              progress -> true);
        }
      }
    } finally {
      server.disposeNow();
    }
  }
}
