package dev.checkgate.recipes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.checkgate.support.GrpcPeers;
import dev.checkgate.support.TestGateway;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.internal.JsonParser;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.ServerCalls.UnaryMethod;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The two recipes whose validator is a gRPC server, with grpc-java's real client and server. */
class GrpcRecipesTest {
  abstract static class Contract {
    final Recipe recipe;
    final String method;
    final List<String> served = new CopyOnWriteArrayList<>();
    @AutoClose final GrpcPeers peers;
    @AutoClose TestGateway gateway;
    private Channel client;

    private volatile UnaryMethod<String, String> behaviour =
        (message, answer) -> {
          answer.onNext(message);
          answer.onCompleted();
        };

    Contract(String name, int serverPort, String method) throws IOException {
      this.method = method;
      peers =
          new GrpcPeers(
              (call, metadata) -> {
                served.add(call.getMethodDescriptor().getFullMethodName());
                return ServerCalls.asyncUnaryCall(behaviour).startCall(call, metadata);
              });
      recipe = new Recipe(name).port(serverPort, URI.create(peers.url()).getPort());
    }

    abstract Channel client() throws IOException;

    /** With a fallback that approves, which must never show. */
    void start(String... more) throws IOException {
      var fallback = Stream.of("fallback.status=200", "fallback.body={}");
      gateway = recipe.gateway(Stream.concat(fallback, Stream.of(more)).toArray(String[]::new));
      client = client();
    }

    String call(String name) {
      return ClientCalls.blockingUnaryCall(
          client,
          GrpcPeers.method(name, MethodType.UNARY),
          CallOptions.DEFAULT.withDeadlineAfter(Recipe.DEADLINE_MILLIS, MILLISECONDS),
          "question");
    }

    void assertFails(String name, Status.Code code) {
      var failure = catchThrowableOfType(StatusRuntimeException.class, () -> call(name));
      assertThat(failure).isNotNull();
      assertThat(failure.getStatus().getCode()).as(failure.toString()).isEqualTo(code);
    }

    @Test
    void aCallReachesTheSameMethod() throws IOException {
      start();
      assertThat(call(method)).isEqualTo("question");
      assertThat(served).containsExactly(method);
    }

    @Test
    void theServersStatusComesBack() throws IOException {
      behaviour = (message, answer) -> answer.onError(Status.PERMISSION_DENIED.asException());
      start();
      assertFails(method, Status.Code.PERMISSION_DENIED);
    }

    @Test
    void otherServicesAreOutOfReach() throws IOException {
      start();
      assertFails("risk.v1.Admin/Reset", Status.Code.UNIMPLEMENTED);
      assertThat(served).isEmpty();
    }

    @Test
    void aServerThatIsDownIsUnavailable() throws Exception {
      peers.stopServer();
      start();
      assertFails(method, Status.Code.UNAVAILABLE);
    }

    @Test
    void aServerThatHangsIsAskedOnce() throws IOException {
      behaviour = (message, answer) -> {};
      start("validator.timeout=500ms");
      assertFails(method, Status.Code.DEADLINE_EXCEEDED);
      assertThat(served).hasSizeLessThan(2);
    }
  }

  @Nested
  class Service extends Contract {
    @AutoClose("shutdownNow")
    private ManagedChannel channel;

    Service() throws IOException {
      super("grpc", 50051, "risk.v1.Scorer/Score");
    }

    @Override
    @SuppressWarnings("unchecked") // The file holds an object.
    Channel client() throws IOException {
      channel =
          NettyChannelBuilder.forAddress(
                  new InetSocketAddress(InetAddress.getLoopbackAddress(), gateway.port()))
              .usePlaintext()
              .defaultServiceConfig(
                  (Map<String, ?>) JsonParser.parse(recipe.text("service-config.json")))
              .build();
      return channel;
    }

    @Test
    void theClientRetriesARefusalOnce() throws Exception {
      peers.stopServer();
      start();
      assertFails(method, Status.Code.UNAVAILABLE);
      assertThat(gateway.metric("checkgate_checks_total", "outcome=\"refused\"")).isEqualTo(2);
    }
  }

  /** Envoy's gRPC client sends its own headers only. The visitor's are inside the message. */
  @Nested
  class EnvoyExtAuthz extends Contract {
    EnvoyExtAuthz() throws IOException {
      super("envoy-grpc", 9100, "envoy.service.auth.v3.Authorization/Check");
    }

    @Override
    Channel client() {
      var metadata = new Metadata();
      Map.of(
              "x-envoy-internal", "true",
              "x-forwarded-for", "127.0.0.1",
              "x-envoy-expected-rq-timeout-ms", String.valueOf(Recipe.DEADLINE_MILLIS))
          .forEach(
              (name, value) ->
                  metadata.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value));
      return ClientInterceptors.intercept(
          peers.clientOf(gateway.port()), MetadataUtils.newAttachHeadersInterceptor(metadata));
    }

    @Test
    void envoyFailsClosedAndOutwaitsTheSla() {
      new Envoy(recipe).assertFailsClosedAndOutwaitsTheSla();
    }
  }
}
