package dev.checkgate.bench.helidon;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.helidon.http.HeaderValues;
import io.helidon.http.Status;
import io.helidon.webclient.http1.Http1Client;
import io.helidon.webclient.http1.Http1ClientResponse;
import io.helidon.webserver.WebServer;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Forwards with Helidon's own client. Without a validator, it checks in the process. */
public final class HelidonSubject {
  private static final Duration TIMEOUT = Duration.ofMillis(250);
  private static final int MAX_WAIT_MS = 50;

  /** Holds a whole check with its head, so that it takes one system call. */
  private static final int BUFFER_BYTES = 16 * 1024;

  private final @Nullable Http1Client client;

  private HelidonSubject(@Nullable String validator, int limit) {
    this.client =
        validator == null
            ? null
            : Http1Client.builder()
                .baseUri(validator)
                .shareConnectionCache(false)
                .connectionCacheSize(limit)
                .followRedirects(false)
                .sendExpectContinue(false)
                .connectTimeout(TIMEOUT)
                .readTimeout(TIMEOUT)
                .writeBufferSize(BUFFER_BYTES)
                .socketOptions(
                    socket -> socket.tcpNoDelay(true).connectTimeout(TIMEOUT).readTimeout(TIMEOUT))
                .build();
  }

  public static void main(String[] args) {
    int limit = Integer.getInteger("limit");
    var subject = new HelidonSubject(System.getProperty("validator"), limit);
    var roomy = new Semaphore(limit);
    var tuned = new Semaphore(Integer.getInteger("tuned-limit"));
    WebServer.builder()
        .host(System.getProperty("server.address"))
        .port(Integer.getInteger("server.port"))
        .backlog(4096)
        .connectionOptions(socket -> socket.tcpNoDelay(true))
        .routing(
            routes ->
                routes
                    .post(
                        "/check", (request, response) -> subject.guarded(roomy, request, response))
                    .post(
                        "/check/tuned",
                        (request, response) -> subject.guarded(tuned, request, response))
                    .get("/healthz", (request, response) -> response.send("ok")))
        .build()
        .start();
  }

  private void guarded(Semaphore permits, ServerRequest request, ServerResponse response)
      throws InterruptedException {
    byte[] body = request.content().as(byte[].class);
    if (!permits.tryAcquire(MAX_WAIT_MS, MILLISECONDS)) {
      response.status(Status.TOO_MANY_REQUESTS_429).send();
      return;
    }
    try {
      response.header(HeaderValues.CONTENT_TYPE_JSON);
      if (client == null) {
        Thread.sleep(ThreadLocalRandom.current().nextLong(100, 201));
        response.send("{\"backend\":\"in-process\"}");
      } else {
        forward(client, body, response);
      }
    } finally {
      permits.release();
    }
  }

  private static void forward(Http1Client client, byte[] body, ServerResponse response) {
    byte[] verdict;
    try (Http1ClientResponse answer =
        client.post().header(HeaderValues.CONTENT_TYPE_JSON).submit(body)) {
      verdict = answer.as(byte[].class);
      response.status(answer.status());
    } catch (RuntimeException e) {
      response.status(Status.GATEWAY_TIMEOUT_504).send();
      return;
    }
    response.send(verdict);
  }
}
