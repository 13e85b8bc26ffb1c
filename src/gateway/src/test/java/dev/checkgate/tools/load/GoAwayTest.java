package dev.checkgate.tools.load;

import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Http2Wire;
import io.netty.handler.codec.http2.Http2Error;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Three checks on one HTTP/2 connection, to a server that is scripted frame by frame. */
class GoAwayTest {
  @AutoClose
  private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());

  private final CompletableFuture<Invocation> run =
      CompletableFuture.supplyAsync(
          () ->
              Invocation.of(
                  new LoadCommand(),
                  "h2c://127.0.0.1:" + listener.getLocalPort(),
                  "-X=GET",
                  "--rate=100",
                  "--duration=30ms",
                  "--sla=1m",
                  "-c=1"));

  GoAwayTest() throws IOException {}

  @Test
  void onlyTheStreamsBeyondItAreSentAgainAndTheSpentConnectionIsClosed() throws IOException {
    try (Http2Wire first = acceptUpTo(5)) {
      first.goAway(1);
      try (Http2Wire second = acceptUpTo(3)) {
        first.status(1, 201).end(1, "");
        first.until(frame -> frame.type() == GO_AWAY);
        second.status(1, 200).end(1, "").status(3, 200).end(3, "");

        assertThat(run.join().out()).contains("3 of 3").containsPattern("201 on time +1 ");
      }
    }
  }

  @Test
  void aStreamThatTheServerTookIsNeverSentAgain() throws IOException {
    try (Http2Wire wire = acceptUpTo(5)) {
      wire.goAway(5).reset(1, Http2Error.INTERNAL_ERROR).status(3, 200).end(3, "");
    }

    assertThat(run.join().out()).containsPattern("connection-lost +2 ");
  }

  @Test
  void aRefusedStreamIsNotABrokenOne() throws IOException {
    try (Http2Wire wire = acceptUpTo(5)) {
      wire.reset(1, Http2Error.REFUSED_STREAM)
          .reset(3, Http2Error.REFUSED_STREAM)
          .reset(5, Http2Error.CANCEL);

      assertThat(run.join().out())
          .containsPattern("refused-stream +2 ")
          .containsPattern("connection-lost +1 ");
    }
  }

  private Http2Wire acceptUpTo(int stream) throws IOException {
    Http2Wire wire = Http2Wire.accept(listener);
    wire.until(frame -> frame.stream() == stream);
    return wire;
  }
}
