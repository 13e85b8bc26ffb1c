package dev.checkgate.tools.simulator;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** A cold JVM would add more to the first checks than the latency it is to simulate. */
public final class SimulatorWarmUp {
  private static final int CALLERS = 16;
  private static final String REQUEST =
      "{\"request_id\":\"warm-up\",\"items\":[" + "{\"id\":1,\"value\":1.5},".repeat(350) + "{}]}";

  private SimulatorWarmUp() {}

  /** Drives a throwaway simulator, so that the real one's figures start from nothing. */
  public static void run(Duration length) {
    var instant = new Behaviour(Behaviour.Latency.parse("0"), Behaviour.Workers.parse("0"), 0);
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    var pool = ConnectionProvider.create("warm-up", CALLERS);
    try (var simulator = new Simulator(loopback, "warm-up", instant)) {
      HttpClient client = HttpClient.create(pool).remoteAddress(simulator::address);
      long end = System.nanoTime() + length.toNanos();
      Flux.range(0, Integer.MAX_VALUE)
          .takeUntil(n -> n >= CALLERS && System.nanoTime() - end > 0)
          .flatMap(
              n -> post(client.protocol(n % 2 == 0 ? HttpProtocol.HTTP11 : HttpProtocol.H2C)),
              CALLERS)
          .blockLast();
    } finally {
      pool.disposeLater().block();
    }
  }

  private static Mono<Void> post(HttpClient client) {
    return client
        .post()
        .uri("/")
        .send((request, out) -> out.sendString(Mono.just(REQUEST)))
        .responseContent()
        .then();
  }
}
