package dev.checkgate.tools.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.protocol.GrpcStatus;
import dev.checkgate.support.GrpcPeers;
import dev.checkgate.support.TestGateway;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Against grpc-java's server, except for answers that it would never give. */
class GrpcTest {
  private record Seen(Metadata metadata, String message) {}

  private static final String METHOD = "test.Engine/Check";

  @TempDir Path folder;
  private final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
  private volatile Consumer<ServerCall<String, String>> reply = call -> answer(call, Status.OK);
  private Path message;
  @AutoClose private GrpcPeers peers;

  @BeforeEach
  void start() throws IOException {
    message = Files.write(folder.resolve("message.bin"), new byte[] {8, 1});
    peers = new GrpcPeers(this::serve);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300, 200_000})
  void theMessageAndMetadataArriveUntouched(int length) throws IOException {
    String text =
        new Random(length).ints(length, 0, 256).mapToObj(Character::toString).collect(joining());
    Files.writeString(message, text);

    Invocation run = load(url(), "-H", "X-Tenant: blue", "--warm-up=50ms", "--min-on-time=100");

    assertThat(run.exitCode()).isZero();
    assertThat(run.out()).contains("gRPC " + url(), "OK on time", "17 of 17");
    assertThat(json().get("grpc").asBoolean()).isTrue();
    assertThat(seen)
        .hasSize(17)
        .allSatisfy(
            call -> {
              assertThat(call.message()).isEqualTo(text);
              assertThat(call.metadata().get(key("x-tenant"))).isEqualTo("blue");
            });
  }

  @Test
  void eachPartOfAMixHasItsOwnMetadataAndRow() {
    reply = call -> call.close(Status.UNAVAILABLE, new Metadata());

    Invocation run =
        load(url(), "-H", "X-Tenant: blue", "--mix=4:X-Tenant=red", "--mix=13", "--warm-up=50ms");

    assertThat(seen)
        .extracting(call -> call.metadata().get(key("x-tenant")))
        .containsOnly("red", "blue")
        .filteredOn("red"::equals)
        .hasSize(4);
    assertThat(run.out()).contains("OK p99 ms", "UNAVAILABLE: 4", "UNAVAILABLE: 13");
  }

  @Test
  void throughTheGatewayItNamesTheReasonOfEachRefusal() {
    try (var gateway =
        new TestGateway("path=/" + METHOD, "validator.urls=" + url(), "rate-limit.per-second=1")) {
      Invocation run = load("h2c://127.0.0.1:" + gateway.port() + "/" + METHOD);
      assertThat(run.out())
          .contains("OK on time", "RESOURCE_EXHAUSTED rate-limited")
          .doesNotContain("over its rate limit");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void namesEveryStatusAndCountsOnlyOk(boolean trailersOnly) throws IOException {
    var code = new AtomicInteger();
    reply =
        call -> {
          Status status = Status.fromCodeValue(code.getAndIncrement()).withDescription("free text");
          if (trailersOnly && !status.isOk()) {
            call.close(status, new Metadata());
          } else {
            answer(call, status);
          }
        };
    Path html = folder.resolve("report.html");
    List<String> labels =
        Stream.of(Status.Code.values())
            .map(each -> each == Status.Code.OK ? "OK on time" : each.name())
            .toList();

    Invocation run = load(url(), "--html=" + html);

    assertThat(json().get("outcomes").propertyNames()).containsExactlyInAnyOrderElementsOf(labels);
    assertThat(json().at("/timeline/0/refused").asInt()).isEqualTo(16);
    assertThat(run.out()).contains(labels).contains("1 of 17");
    assertThat(Files.readString(html)).contains(labels).doesNotContain("2xx");
  }

  @Test
  void theUserMayExpectOtherStatuses() {
    reply = call -> call.close(Status.PERMISSION_DENIED, new Metadata());

    assertThat(load(url(), "--expect=OK,PERMISSION_DENIED").out())
        .contains("17 of 17", "PERMISSION_DENIED on time");
    assertThat(load(url(), "--expect=403").err()).contains("takes names", "'403'");
  }

  @Test
  void eachStatusHasGrpcsNumber() {
    assertThat(Status.Code.values())
        .allMatch(code -> GrpcStatus.of(Integer.toString(code.value())).name().equals(code.name()));
  }

  @ParameterizedTest
  @CsvSource({"checkgate,UNAVAILABLE overloaded", "another,UNAVAILABLE"})
  void countsTheGatewaysRefusalsByReason(String proxy, String label) {
    reply =
        call -> {
          var trailers = new Metadata();
          trailers.put(key("proxy-status"), proxy + "; error=connection_limit_reached");
          call.close(Status.UNAVAILABLE.withDescription("overloaded"), trailers);
        };

    load(url());

    assertThat(json().get("outcomes").propertyNames()).containsExactly(label);
  }

  @ParameterizedTest
  @CsvSource({
    "200,,200 no-grpc-status,failed",
    "503,,503 no-grpc-status,failed",
    "200,17,UNKNOWN,refused",
    "200,ok,UNKNOWN,refused",
    "500,0,OK on time,on_time"
  })
  void onlyTheStatusThatEndsTheStreamCounts(
      int httpStatus, String code, String label, String column) {
    Queue<String> framing = new ConcurrentLinkedQueue<>();
    DisposableServer plain =
        HttpServer.create()
            .host("127.0.0.1")
            .protocol(HttpProtocol.H2C)
            .handle(
                (request, response) -> {
                  framing.add(
                      request.requestHeaders().get("te")
                          + " "
                          + request.requestHeaders().get("content-length"));
                  if (code != null) {
                    response.trailerHeaders(trailers -> trailers.set("grpc-status", code));
                  }
                  response.status(httpStatus).header("grpc-status", "0");
                  return request.receive().thenEmpty(response.sendString(Flux.just("body")));
                })
            .bindNow();
    try {
      load("h2c://127.0.0.1:" + plain.port() + "/" + METHOD);
    } finally {
      plain.disposeNow();
    }

    assertThat(json().get("outcomes").propertyNames()).containsExactly(label);
    assertThat(json().at("/timeline/0/" + column).asInt()).isEqualTo(17);
    assertThat(framing).containsOnly("trailers null");
  }

  @Test
  void sizeSuggestsSettingsThatRouteTheMethod() {
    assertThat(size().out())
        .contains(
            "at least 25 checks", "checkgate.path=/" + METHOD, "checkgate.validator.urls=" + url());
  }

  @ParameterizedTest
  @CsvSource({
    "RESOURCE_EXHAUSTED,OVERWHELMED",
    "UNAVAILABLE,OVERWHELMED",
    "DEADLINE_EXCEEDED,OVERWHELMED",
    "INTERNAL,ERRORS",
    "PERMISSION_DENIED,ERRORS"
  })
  void sizeTellsLoadFromErrors(Status.Code code, String verdict) {
    reply = call -> call.close(code.toStatus(), new Metadata());

    Invocation run = size("--max-rate=1", "--step=1ms");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).contains("got OK within", "the commonest miss was '" + code + "'");
    assertThat(json().at("/steps/0/verdict").asString()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1:%d/test.Engine/Check,POST,needs HTTP/2",
    "h2c://127.0.0.1:%d,POST,/package.Service/Method",
    "h2c://127.0.0.1:%d/test.Engine.Check,POST,/package.Service/Method",
    "h2c://127.0.0.1:%d/test.Engine/Check?a=b,POST,/package.Service/Method",
    "h2c://127.0.0.1:%d/test.Engine/Check,GET,always POST",
    "h2c://127.0.0.1:%d/test.Engine/Check,Check,always POST",
    "h2c://127.0.0.1:%d/test.Engine/Check,POST,needs --body"
  })
  void namesWhatIsWrongWithACall(String url, String method, String complaint) {
    Invocation run =
        Invocation.of(
            new LoadCommand(),
            url.formatted(URI.create(peers.url()).getPort()),
            "--rate=1",
            "--grpc",
            "--method=" + method);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(complaint);
  }

  private ServerCall.Listener<String> serve(ServerCall<String, String> call, Metadata metadata) {
    call.request(2);
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(String text) {
        seen.add(new Seen(metadata, text));
      }

      @Override
      public void onHalfClose() {
        reply.accept(call);
      }
    };
  }

  private static void answer(ServerCall<String, String> call, Status status) {
    call.sendHeaders(new Metadata());
    call.sendMessage("allowed");
    call.close(status, new Metadata());
  }

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  private String url() {
    return peers.url() + "/" + METHOD;
  }

  /** One call for each of gRPC's 17 statuses. */
  private Invocation load(String url, String... options) {
    return run(
        new LoadCommand(), Stream.of(url, "--rate=100", "--duration=170ms", "--sla=1m"), options);
  }

  private Invocation size(String... options) {
    return run(
        new SizeCommand(),
        Stream.of(url(), "--max-rate=25", "--step=200ms", "--timeout=1m"),
        options);
  }

  private Invocation run(Tool command, Stream<String> arguments, String... options) {
    var common = Stream.of("--grpc", "--body=" + message, "--json=" + folder.resolve("run.json"));
    return Invocation.of(
        command, Stream.of(common, arguments, Stream.of(options)).flatMap(part -> part).toArray());
  }

  private JsonNode json() {
    return JsonMapper.shared().readTree(folder.resolve("run.json"));
  }
}
