package dev.checkgate.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Calls;
import dev.checkgate.support.Wire;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.transport.WebClientTransport;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import reactor.core.scheduler.Scheduler;

/** What the gateway tells a TLS validator and demands of it, against the JDK's own server. */
class ValidatorTlsTest {
  private final Authority ours = new Authority("ours");
  private final List<String> clientHellos = new CopyOnWriteArrayList<>();
  @AutoClose private final ServerSocket listener = Wire.listen();
  @AutoClose private final EventLoops loops = new EventLoops("gateway", 1);

  ValidatorTlsTest() throws Exception {}

  /**
   * Sends one check to this host name. The validator's answer has no length, and ends with the
   * connection.
   */
  private Outcome send(String host, String certifiedHost, boolean closeNotify) throws Exception {
    var contexts = new TlsContexts(new DefaultSslBundleRegistry("out", ours.trustedBy(null)));
    Duration ample = Duration.ofMinutes(1);
    var options =
        new WebClientTransport.Options(
            1, ample, ample, ample, 1024, contexts.forClient("out", true));
    var transport =
        new WebClientTransport(
            ValidatorUrl.parse("https://" + host + ":" + listener.getLocalPort()),
            () -> List.of(InetAddress.getLoopbackAddress()),
            () -> options,
            loops);
    Scheduler loop = loops.schedulerOf(loops.group().next());
    var outcome = transport.send(Calls.attempt(Calls.call(loop))).subscribeOn(loop).toFuture();
    var sockets = ours.trustedBy(ours.issue(certifiedHost)).createSslContext().getSocketFactory();
    try (Socket plain = listener.accept()) {
      byte[] hello = new byte[8192];
      int length = plain.getInputStream().read(hello);
      clientHellos.add(new String(hello, 0, length, ISO_8859_1));
      var secure =
          (SSLSocket)
              sockets.createSocket(plain, new ByteArrayInputStream(hello, 0, length), false);
      var lines = new BufferedReader(new InputStreamReader(secure.getInputStream(), ISO_8859_1));
      if (lines.lines().anyMatch(String::isEmpty)) {
        secure
            .getOutputStream()
            .write("HTTP/1.0 200 OK\r\n\r\n{\"valid\":true".getBytes(ISO_8859_1));
      }
      if (closeNotify) {
        secure.shutdownOutput();
      }
      plain.shutdownOutput();
      return outcome.join();
    } catch (IOException | UncheckedIOException refused) {
      return outcome.join();
    }
  }

  @Test
  void anAnswerWithoutALengthIsWholeOnlyAfterCloseNotify() throws Exception {
    assertThat(send("localhost", "localhost", true).health()).isEqualTo(Health.HEALTHY);
    assertThat(send("localhost", "localhost", false))
        .isEqualTo(Outcome.refusal(Cause.BROKEN_ANSWER));
  }

  @ParameterizedTest
  @CsvSource({
    "scorer, scorer, true",
    "scorer.test., scorer.test, true",
    "my_scorer, my_scorer, false",
    "my_scorer.shop.test, *.shop.test, false"
  })
  void anyHostIsVerifiedAndNamedToTheServerIfItsNameIsLegal(
      String host, String certified, boolean named) throws Exception {
    assertThat(send(host, certified, true).health()).isEqualTo(Health.HEALTHY);
    assertThat(clientHellos.get(0).contains("scorer")).isEqualTo(named);
  }

  @ParameterizedTest
  @CsvSource({"scorer, other", "my_scorer, other", "my_scorer.a.shop.test, *.shop.test"})
  void aCertificateForAnotherNameIsRefused(String host, String certified) throws Exception {
    assertThat(send(host, certified, true)).isEqualTo(Outcome.refusal(Cause.NO_CONNECTION));
  }
}
