package dev.checkgate.tools.load;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class MethodsTest {
  @TempDir Path folder;
  @AutoClose private final Endpoint endpoint = new Endpoint();

  @ParameterizedTest
  @CsvSource({"http,GET", "h2c,GET", "http,HEAD", "h2c,HEAD", "http,DELETE", "h2c,PURGE"})
  void aMethodThatExpectsNoBodyGetsNoneAndReusesItsConnection(String scheme, String method) {
    endpoint.reply =
        (check, response) -> Endpoint.send(response.header("content-length", "2"), "{}");
    Path json = folder.resolve("run.json");
    Invocation run =
        load(
            endpoint.url(scheme),
            "--method=" + method,
            "-H",
            "Content-Length: 7",
            "--warm-up=50ms",
            "--json=" + json);

    assertThat(run.out()).contains(method + " " + endpoint.url(scheme), "5 of 5");
    assertThat(JsonMapper.shared().readTree(json).get("method").asString()).isEqualTo(method);
    assertThat(endpoint.seen)
        .hasSize(5)
        .allSatisfy(
            check -> {
              assertThat(check.method()).isEqualTo(method);
              assertThat(check.body()).isEmpty();
              assertThat(check.headers().names())
                  .doesNotContain("content-length", "content-type", "transfer-encoding");
            });
  }

  @ParameterizedTest
  @CsvSource({"http,PUT", "h2c,PATCH"})
  void aMethodThatExpectsABodyGetsTheStandardOne(String scheme, String method) {
    load(endpoint.url(scheme), "--method=" + method);

    assertThat(endpoint.seen)
        .hasSize(5)
        .allMatch(check -> check.method().equals(method) && check.body().contains("request_id"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void aGetCarriesABodyThatTheUserGave(String scheme) throws IOException {
    load(
        endpoint.url(scheme),
        "-X",
        "GET",
        "--body=" + Files.writeString(folder.resolve("body"), "query"));

    assertThat(endpoint.seen)
        .hasSize(5)
        .allMatch(check -> check.method().equals("GET") && check.body().equals("query"));
  }

  @Test
  void anInterimAnswerDoesNotMakeAHeadWaitForABody() throws Exception {
    byte[] answer =
        "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"
            .getBytes(US_ASCII);
    try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var serving =
          new FutureTask<>(
              () -> {
                try (Socket socket = listener.accept()) {
                  var in =
                      new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
                  for (String line = in.readLine(); line != null; line = in.readLine()) {
                    if (line.isEmpty()) {
                      socket.getOutputStream().write(answer);
                    }
                  }
                  return true;
                }
              });
      new Thread(serving).start();

      assertThat(load("http://127.0.0.1:" + listener.getLocalPort(), "--method=HEAD").out())
          .contains("5 of 5");
      serving.get();
    }
  }

  @Test
  void sizeSuggestsTheMethodItMeasured() {
    Invocation run =
        Invocation.of(
            new SizeCommand(),
            endpoint.url("http"),
            "--method=GET",
            "--max-rate=25",
            "--step=200ms",
            "--timeout=1m");

    assertThat(run.out()).contains("checkgate.methods=GET");
  }

  /** Five checks on one connection. */
  @Test
  void distinctChecksTakeTurns() {
    load(endpoint.url("h2c"), "--distinct=2");
    assertThat(endpoint.seen).hasSize(5);
    assertThat(endpoint.seen.stream().map(check -> check.body()).distinct()).hasSize(2);
    assertThat(load(endpoint.url("h2c"), "--distinct=2", "-X", "GET").err())
        .contains("--distinct varies the default body");
  }

  @Test
  void quickRefusalsAlonePassNoLatencyGate() {
    assertThat(load(endpoint.url("h2c"), "--max-p99=20s").exitCode()).isZero();
    endpoint.reply = (check, response) -> Endpoint.send(response.status(503), "");
    Invocation run = load(endpoint.url("h2c"), "--max-p99=20s");
    assertThat(run.exitCode()).isIn(1, 3);
    assertThat(run.out()).contains("no check got an answer");
  }

  private static Invocation load(String url, String... options) {
    return Invocation.of(
        new LoadCommand(),
        Stream.concat(
                Stream.of(url, "--rate=100", "--duration=50ms", "--sla=20s", "-c=1"),
                Stream.of(options))
            .toArray());
  }
}
