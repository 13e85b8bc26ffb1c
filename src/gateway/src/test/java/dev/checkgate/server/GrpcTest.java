package dev.checkgate.server;

import static dev.checkgate.support.GrpcPeers.method;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.checkgate.core.Health;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.support.Calls;
import dev.checkgate.support.GrpcPeers;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** grpc-java's real client and server, with the gateway between them. */
class GrpcTest {
  private static final MethodDescriptor<String, String> SCORE =
      method("risk.v1.Scorer/Score", MethodType.UNARY);
  private static final Metadata.Key<String> TENANT = key("x-tenant");
  private static final Metadata.Key<byte[]> DETAILS =
      Metadata.Key.of("details-bin", Metadata.BINARY_BYTE_MARSHALLER);

  private final AtomicInteger received = new AtomicInteger();
  @AutoClose private final GrpcPeers peers;

  GrpcTest() throws IOException {
    peers =
        new GrpcPeers(
            ServerCalls.asyncUnaryCall(
                (message, answer) -> {
                  received.incrementAndGet();
                  answer.onNext(message);
                  answer.onCompleted();
                }));
  }

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  /** Its fallback and its envelope must never show. */
  private TestGateway gateway(String... more) {
    var usual =
        Stream.of(
            "path=/**",
            "validator.urls=" + peers.url(),
            "fallback.body={}",
            "fallback.status=200",
            "response=envelope");
    return new TestGateway(Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
  }

  private String score(TestGateway gateway, String message) {
    return ClientCalls.blockingUnaryCall(
        peers.clientOf(gateway.port()), SCORE, CallOptions.DEFAULT, message);
  }

  private StatusRuntimeException failure(TestGateway gateway, String message) {
    return catchThrowableOfType(StatusRuntimeException.class, () -> score(gateway, message));
  }

  private static void assertStatus(Status status, Status.Code code, String description) {
    assertThat(status.getCode()).as(status.toString()).isEqualTo(code);
    assertThat(status.getDescription()).contains(description);
  }

  @Test
  void messagesMetadataAndTrailersPassUnchanged() {
    var seen = new AtomicReference<Metadata>();
    var deadline = new AtomicReference<io.grpc.Deadline>();
    peers.handle(
        (call, metadata) -> {
          seen.set(metadata);
          deadline.set(Context.current().getDeadline());
          call.request(1);
          return new ServerCall.Listener<>() {
            @Override
            public void onMessage(String message) {
              var head = new Metadata();
              head.put(TENANT, "back");
              call.sendHeaders(head);
              call.sendMessage(message);
              var trailers = new Metadata();
              trailers.put(DETAILS, new byte[] {0, -1});
              trailers.put(key("retry-after"), "3");
              call.close(Status.OK, trailers);
            }
          };
        });
    try (var gateway = gateway()) {
      var sent = new Metadata();
      sent.put(TENANT, "t-1");
      var head = new AtomicReference<Metadata>();
      var trailers = new AtomicReference<Metadata>();
      Channel channel =
          ClientInterceptors.intercept(
              peers.clientOf(gateway.port()),
              MetadataUtils.newAttachHeadersInterceptor(sent),
              MetadataUtils.newCaptureMetadataInterceptor(head, trailers));
      for (String message : List.of("", "small", "large".repeat(100_000))) {
        var options =
            message.length() == 5
                ? CallOptions.DEFAULT.withCompression("gzip")
                : CallOptions.DEFAULT;
        assertThat(ClientCalls.blockingUnaryCall(channel, SCORE, options, message))
            .isEqualTo(message);
      }
      assertThat(seen.get().get(TENANT)).isEqualTo("t-1");
      assertThat(seen.get().keys()).doesNotContain("content-length");
      assertThat(deadline.get().timeRemaining(TimeUnit.SECONDS))
          .as("the gateway's own timeout")
          .isBetween(1L, 60L);
      assertThat(head.get().get(TENANT)).isEqualTo("back");
      assertThat(head.get().keys()).doesNotContain("content-length");
      assertThat(trailers.get().get(DETAILS)).containsExactly(0, -1);
      assertThat(trailers.get().get(key("retry-after"))).isEqualTo("3");
      assertThat(gateway.metric("checkgate_on_time_total")).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PERMISSION_DENIED, none",
    "INVALID_ARGUMENT, none",
    "UNIMPLEMENTED, none",
    "UNAVAILABLE, validator-busy",
    "RESOURCE_EXHAUSTED, validator-busy",
    "INTERNAL, validator-error",
    "UNKNOWN, validator-error",
    "DEADLINE_EXCEEDED, validator-error"
  })
  void aValidatorsStatusIsPassedOnAndGivesItsHealth(
      Status.Code code, String reason, @TempDir Path folder) {
    peers.handle(
        ServerCalls.asyncUnaryCall(
            (message, answer) ->
                answer.onError(code.toStatus().withDescription("nö 100%").asException())));
    Path log = folder.resolve("log");
    try (var gateway = gateway("decision-log.path=" + log)) {
      assertStatus(failure(gateway, "x").getStatus(), code, "nö 100%");
      assertThat(gateway.metric("checkgate_checks_total", "answered", "\"" + reason + "\""))
          .isOne();
      await().until(() -> Files.readString(log).contains("\"grpc_status\":" + code.value() + ","));
    }
  }

  @Test
  void theGatewaysRefusalsAreStatuses() throws Exception {
    try (var gateway = gateway("max-body=1KB", "path=/risk.v1.Scorer/**")) {
      assertStatus(
          failure(gateway, "x".repeat(2000)).getStatus(),
          Status.Code.RESOURCE_EXHAUSTED,
          "body-too-large");
      assertStatus(
          open(gateway, "other.Service/Method", 1, true).join(),
          Status.Code.UNIMPLEMENTED,
          "not-found");
      peers.stopServer();
      assertStatus(
          failure(gateway, "x").getStatus(), Status.Code.UNAVAILABLE, "validator-unreachable");
      await().until(() -> failure(gateway, "x").getMessage().contains("validator-down"));
      assertThat(failure(gateway, "x").getTrailers().get(key("grpc-retry-pushback-ms")))
          .isEqualTo("1000");
      assertThat(received).hasValue(0);
    }
  }

  @Test
  void aServerThatKeepsItsDeadlineHasTimedOutAndIsNotBroken() {
    peers.handle(ServerCalls.asyncUnaryCall((message, answer) -> received.incrementAndGet()));
    try (var gateway = gateway("validator.timeout=300ms")) {
      for (int i = 0; i < 3; i++) {
        assertStatus(failure(gateway, "x").getStatus(), Status.Code.DEADLINE_EXCEEDED, "timeout");
      }
      assertThat(gateway.metric("checkgate_resends_total")).isZero();
    }
  }

  @Test
  void aValidatorOnHttp1GetsNoCallAndTheCallerIsToldWhy() {
    try (var http1 = new StubValidator();
        var gateway = gateway("validator.urls=" + http1.url("http"))) {
      assertStatus(
          failure(gateway, "x").getStatus(), Status.Code.UNIMPLEMENTED, "gRPC needs HTTP/2");
      assertThat(http1.connections()).isZero();
    }
  }

  @Test
  void anAnswerWithoutAGrpcStatusIsNotHealthy() {
    try (var plain = new StubValidator();
        var gateway = gateway("validator.urls=" + plain.url("h2c"))) {
      plain.behave(check -> check.answer(200, "<html>a page</html>", "content-type", "text/html"));
      assertThat(failure(gateway, "x")).hasMessageContaining("text/html");
      assertThat(gateway.metric("checkgate_checks_total", "validator-error")).isOne();
      assertThat(Grpc.INSTANCE.classify(Calls.status(415).response()))
          .as("no mark against a plain server")
          .isEqualTo(Health.UNKNOWN);
    }
  }

  @Test
  void aGrpcDenialDoesNotReachAPlainCallerAsA200() {
    peers.handle(
        ServerCalls.asyncUnaryCall(
            (message, answer) -> answer.onError(Status.PERMISSION_DENIED.asException())));
    try (var gateway = gateway()) {
      TestGateway.assertProblem(
          gateway.post("", "content-type", "application/grpc"), 502, "validator-broken");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aClientThatStreamsIsToldSoLongBeforeTheUploadTimeout(int messages) {
    try (var gateway = gateway("upload-timeout=1h")) {
      assertStatus(
          open(gateway, "risk.v1.Scorer/Feed", messages, false).join(),
          Status.Code.UNIMPLEMENTED,
          "streaming");
      assertThat(received).hasValue(0);
    }
  }

  @Test
  void aServerThatSendsASecondMessageIsCancelledAndNotBlamed() {
    var cancelled = new CompletableFuture<Void>();
    peers.handle(
        ServerCalls.asyncServerStreamingCall(
            (message, answer) -> {
              Context.current().addListener(context -> cancelled.complete(null), Runnable::run);
              IntStream.range(0, 2).forEach(i -> answer.onNext("update"));
            }));
    try (var gateway = gateway()) {
      assertStatus(
          open(gateway, "risk.v1.Scorer/Watch", 1, true).join(),
          Status.Code.UNIMPLEMENTED,
          "streaming");
      cancelled.join();
      assertThat(gateway.metric("checkgate_refusals_total", "party=\"validator\"")).isZero();
    }
  }

  @Test
  void theGatewayAnswersForItsOwnHealthAndPassesOnAServicesCheck() {
    var check = method("grpc.health.v1.Health/Check", MethodType.UNARY);
    try (var gateway = gateway();
        var starting = TestGateway.warmingUp("validator.urls=" + peers.url())) {
      Channel channel = peers.clientOf(gateway.port());
      for (String noService : List.of("", "\n\0")) {
        assertThat(ClientCalls.blockingUnaryCall(channel, check, CallOptions.DEFAULT, noService))
            .isEqualTo("\b\1");
      }
      assertThat(
              ClientCalls.blockingUnaryCall(
                  peers.clientOf(starting.port()), check, CallOptions.DEFAULT, ""))
          .isEqualTo("\b\2");
      assertThat(gateway.metric("checkgate_checks_total")).isZero();
      assertThat(ClientCalls.blockingUnaryCall(channel, check, CallOptions.DEFAULT, "\n\4risk"))
          .isEqualTo("\n\4risk");
    }
  }

  /** A gRPC refusal has status 200, which these proxies would read as an approval. */
  @ParameterizedTest
  @CsvSource({
    "HTTP_1_1, POST, body, x-any, 503",
    "HTTP_2, GET, body, x-any, 503",
    "HTTP_2, POST, '', x-any, 503",
    "HTTP_2, POST, body, x-envoy-auth-partial-body, 503",
    "HTTP_2, POST, body, x-mesh-auth-partial-body, 503",
    "HTTP_2, POST, body, x-forwarded-method, 503",
    "HTTP_2, POST, body, x-any, 200"
  })
  void aVisitorsContentTypeCannotTurnARefusalIntoA200(
      HttpClient.Version version, String method, String body, String header, int status)
      throws Exception {
    peers.stopServer();
    try (var gateway = gateway("methods=*", "fallback.status=503")) {
      var client = HttpClient.newBuilder().version(version).build();
      client.send(gateway.request("/healthz").build(), BodyHandlers.discarding()); // The upgrade.
      var request =
          gateway
              .request("/admin")
              .method(method, BodyPublishers.ofString(body))
              .headers("content-type", "application/grpc", header, "1");
      var answer = client.send(request.build(), BodyHandlers.ofString());
      assertThat(answer.version()).isEqualTo(version);
      assertThat(answer.statusCode()).isEqualTo(status);
    }
  }

  /** Starts a call, sends so many messages, and gives the status with which it ends. */
  private CompletableFuture<Status> open(
      TestGateway gateway, String name, int messages, boolean halfClose) {
    var status = new CompletableFuture<Status>();
    ClientCall<String, String> call =
        peers
            .clientOf(gateway.port())
            .newCall(method(name, MethodType.BIDI_STREAMING), CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onClose(Status end, Metadata trailers) {
            status.complete(end);
          }
        },
        new Metadata());
    call.request(10);
    IntStream.range(0, messages).forEach(i -> call.sendMessage("part"));
    if (halfClose) {
      call.halfClose();
    }
    return status.orTimeout(30, TimeUnit.SECONDS);
  }
}
