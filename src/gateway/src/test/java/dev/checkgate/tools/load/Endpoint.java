package dev.checkgate.tools.load;

import io.netty.handler.codec.http.HttpHeaders;
import java.net.SocketAddress;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;

/** A target over HTTP/1.1 and h2c that keeps the checks it gets. */
final class Endpoint implements AutoCloseable {
  /** A check, numbered from 0 in the order of arrival. */
  record Seen(
      int number,
      String method,
      String uri,
      String protocol,
      HttpHeaders headers,
      String body,
      SocketAddress peer) {}

  interface Reply {
    Mono<Void> to(Seen check, HttpServerResponse response);
  }

  static final Reply OK = (check, response) -> send(response, "{}");

  final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
  volatile Reply reply = OK;

  private final AtomicInteger count = new AtomicInteger();
  private final DisposableServer server =
      HttpServer.create()
          .host("127.0.0.1")
          .protocol(HttpProtocol.HTTP11, HttpProtocol.H2C)
          .handle(
              (request, response) ->
                  request
                      .receive()
                      .aggregate()
                      .asString()
                      .defaultIfEmpty("")
                      .flatMap(
                          body -> {
                            var check =
                                new Seen(
                                    count.getAndIncrement(),
                                    request.method().name(),
                                    request.uri(),
                                    request.protocol(),
                                    request.requestHeaders(),
                                    body,
                                    request.remoteAddress());
                            seen.add(check);
                            return reply.to(check, response);
                          }))
          .bindNow();

  static Mono<Void> send(HttpServerResponse response, String body) {
    return response.sendString(Mono.just(body)).then();
  }

  String url(String scheme) {
    return scheme + "://127.0.0.1:" + server.port() + "/check";
  }

  @Override
  public void close() {
    server.disposeNow();
  }
}
