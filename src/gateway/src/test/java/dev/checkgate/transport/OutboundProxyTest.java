package dev.checkgate.transport;

import static dev.checkgate.support.TestGateway.assertProblem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.net.ServerSocket;
import java.util.Base64;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A proxy that the test plays by hand. */
class OutboundProxyTest {
  @AutoClose private final ServerSocket proxy = Wire.listen();

  OutboundProxyTest() throws Exception {}

  private TestGateway gateway() {
    return new TestGateway(
        "validator.urls=http://vendor.invalid:81/score",
        "validator.proxy=http://u:p%40ss+%C3%A9@127.0.0.1:" + proxy.getLocalPort() + "/");
  }

  @Test
  void theProxyResolvesTheNameAndAloneGetsThePassword() throws Exception {
    try (var gateway = gateway()) {
      var answer = gateway.postAsync("{}");
      try (var tunnel = Wire.accept(proxy)) {
        assertThat(tunnel.head())
            .startsWith("CONNECT vendor.invalid:81 HTTP/1.1")
            .contains("Basic " + Base64.getEncoder().encodeToString("u:p@ss+é".getBytes(UTF_8)));
        assertThat(tunnel.send("HTTP/1.0 200 Connection established\n\n").message())
            .startsWith("POST /score ")
            .doesNotContain("Basic");
        tunnel.send("HTTP/1.1 200 OK\nContent-Length: 3\n\nyes");
        assertThat(answer.join().body()).isEqualTo("yes");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 403 Forbidden\nContent-Length: 2\n\nno",
        "HTTP/1.1 302 Found\nContent-Length: 0\n\n",
        "SSH-2.0\n\n",
        ""
      })
  void nothingThatItSaysIsTakenForTheValidatorsAnswer(String reply) throws Exception {
    try (var gateway = gateway()) {
      var answer = gateway.postAsync("{}");
      try (var tunnel = Wire.accept(proxy)) {
        tunnel.head();
        assertThat(tunnel.send(reply).halfClose().awaitEnd()).isEmpty();
      }
      assertProblem(answer.join(), 502, "validator-unreachable");
    }
  }
}
