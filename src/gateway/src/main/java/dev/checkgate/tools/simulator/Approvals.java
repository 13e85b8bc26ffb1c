package dev.checkgate.tools.simulator;

import dev.checkgate.protocol.Grpc;
import java.util.concurrent.ThreadLocalRandom;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** The forms in which a {@link Simulator#standIn} approves, so that a warm-up meets them all. */
final class Approvals {
  private Approvals() {}

  static Mono<Void> send(byte[] json, HttpServerRequest request, HttpServerResponse response) {
    if (Grpc.isNamedIn(request.requestHeaders())) {
      // Reactor Netty sends trailers only after a Flux.
      return response
          .header("content-type", Grpc.TYPE)
          .trailerHeaders(trailers -> trailers.set("grpc-status", "0"))
          .sendByteArray(Flux.just(Grpc.frame()))
          .then();
    }
    // Servers differ in their headers and how they spell them, and each takes other branches.
    if (ThreadLocalRandom.current().nextBoolean()) {
      response.header("content-type", "application/json");
    } else {
      response
          .header("Content-Type", "application/json")
          .header("Date", "Thu, 01 Jan 1970 00:00:00 GMT")
          .header("Connection", "keep-alive")
          .header("Keep-Alive", "timeout=60");
    }
    return response.sendByteArray(Mono.just(json)).then();
  }
}
