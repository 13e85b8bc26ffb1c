package dev.checkgate.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Http2Wire;
import dev.checkgate.support.Http2Wire.Frame;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import io.netty.handler.codec.http2.Http2Headers;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What gRPC libraries other than grpc-java send, frame by frame. */
class GrpcWireTest {
  private static final String MESSAGE = "\0\0\0\0\1m";

  @AutoClose private final ServerSocket listener = Wire.listen();

  GrpcWireTest() throws IOException {}

  private static Http2Wire call(TestGateway gateway, String... more) throws IOException {
    var headers = Stream.concat(Stream.of("content-type", "application/grpc"), Stream.of(more));
    return Http2Wire.to(gateway.port()).open(1, headers.toArray(String[]::new)).end(1, MESSAGE);
  }

  private static String atEnd(Http2Wire caller, String name) throws IOException {
    return String.valueOf(caller.until(Frame::endsStream).headers().get(name));
  }

  @Test
  void spacesAroundAValueCostNoCallAndNoDenial() throws IOException {
    try (var gateway = TestGateway.before(listener, "h2c");
        var caller = call(gateway, "x-tenant", " t-1\t");
        var validator = Http2Wire.accept(listener)) {
      Frame head = validator.until(frame -> frame.headers() != null);
      assertThat(head.headers().get("x-tenant")).hasToString("t-1");
      validator
          .status(head.stream(), 200, "content-type", "application/grpc", "x-model", " m7")
          .trailers(head.stream(), "grpc-status", "7", "grpc-message", " not you ", "x-blank", " ");
      Http2Headers trailers = caller.until(Frame::endsStream).headers();
      assertThat(trailers.get("grpc-status")).hasToString("7");
      assertThat(trailers.get("grpc-message")).hasToString("not you");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "192.0.2.1:9000,192.0.2.2:9000 | 192.0.2.1:9000",
        "192.0.2.1:9000%2C192.0.2.2:9000 | 192.0.2.1:9000",
        "[2001:db8::1]:9000,[2001:db8::2]:9000 | [2001:db8::1]:9000"
      })
  void anAuthorityThatListsAddressesCountsAsItsFirst(String given, String host) throws IOException {
    try (var gateway = TestGateway.before(listener, "h2c");
        var unused = call(gateway, ":authority", given);
        var validator = Http2Wire.accept(listener)) {
      assertThat(
              validator.until(frame -> frame.headers() != null).headers().get("x-forwarded-host"))
          .hasToString(host);
    }
  }

  @Test
  void aMessageWhoseTrailersAreLateIsATimeout() throws IOException {
    try (var gateway = TestGateway.before(listener, "h2c", "validator.timeout=1s");
        var caller = call(gateway);
        var validator = Http2Wire.accept(listener)) {
      int stream = validator.until(Frame::endsStream).stream();
      validator.status(stream, 200, "content-type", "application/grpc").data(stream, MESSAGE);
      assertThat(atEnd(caller, "grpc-status")).isEqualTo("4");
    }
  }

  @Test
  void aHealthWatchIsUnimplemented() throws IOException {
    try (var gateway = TestGateway.before(listener, "h2c", "path=/**");
        var caller = call(gateway, ":path", "/grpc.health.v1.Health/Watch")) {
      assertThat(atEnd(caller, "grpc-status")).isEqualTo("12");
    }
  }

  @ParameterizedTest
  @CsvSource({"61S, -1", "1H, 1000"})
  void aClientIsToldToRetryOnlyIfItHasTheTime(String timeout, String pushback) throws IOException {
    try (var gateway = TestGateway.before(listener, "h2c", "bulkhead.max-concurrent=1");
        var unused = call(gateway);
        var validator = Http2Wire.accept(listener)) {
      validator.until(Frame::endsStream);
      try (var refused = call(gateway, "grpc-timeout", timeout)) {
        assertThat(atEnd(refused, "grpc-retry-pushback-ms")).isEqualTo(pushback);
      }
    }
  }
}
