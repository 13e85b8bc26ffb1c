package dev.checkgate.tools.load;

import dev.checkgate.tools.load.wire.Request;
import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.NettyOutbound;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;

/** Gets the generator compiled against a loopback server of its own, never against the target. */
final class GeneratorWarmUp {
  private static final int RATE = 3000;
  private static final int CONNECTIONS = 32;
  private static final int CHECKS_PER_CONNECTION = 8;
  private static final Duration PATIENCE = Duration.ofMillis(500);
  private static final Mono<String> ANSWER =
      Mono.just("{\"request_id\":\"\",\"backend\":\"rehearsal\"}");

  private GeneratorWarmUp() {}

  static void run(Target real, Duration duration) throws IOException, InterruptedException {
    if (duration.isZero()) {
      return;
    }
    Request rehearsal = real.request().rehearsal();
    DisposableServer server =
        HttpServer.create()
            .host("127.0.0.1")
            .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
            // So that connecting is rehearsed as well: a run over HTTP/1.1 starts with a lot of it.
            .maxKeepAliveRequests(CHECKS_PER_CONNECTION)
            .handle((request, response) -> request.receive().thenEmpty(answer(response, rehearsal)))
            .bindNow();
    String[] schemes = schemes(real);
    try {
      for (String scheme : schemes) {
        URI url = URI.create(scheme + "://127.0.0.1:" + server.port());
        try (var generator =
            new Generator(
                new Target(url, rehearsal, scheme.equals("h2c") ? 0 : CONNECTIONS, null))) {
          generator.run(
              new Plan(RATE, duration.dividedBy(schemes.length), PATIENCE, PATIENCE),
              progress -> true);
        }
      }
    } finally {
      server.disposeNow();
    }
  }

  private static NettyOutbound answer(HttpServerResponse response, Request rehearsal) {
    // Reactor Netty sends trailers only after a Flux.
    return rehearsal.grpc()
        ? response
            .trailerHeaders(trailers -> trailers.set("grpc-status", "0"))
            .sendString(ANSWER.flux())
        : response.sendString(ANSWER);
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
