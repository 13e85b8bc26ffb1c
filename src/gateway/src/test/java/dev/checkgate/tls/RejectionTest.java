package dev.checkgate.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.LogLines;
import dev.checkgate.support.TestGateway;
import io.netty.pkitesting.CertificateBuilder.Algorithm;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

/** What the log says when a validator rejects the gateway's certificate. */
class RejectionTest {
  /** P-256 gets BoringSSL, and Ed25519 the JDK's TLS. */
  static Stream<Arguments> everyWay() {
    return Stream.of("TLSv1.2", "TLSv1.3")
        .flatMap(
            tls ->
                Stream.of("h2", "http/1.1")
                    .flatMap(
                        http ->
                            Stream.of(Algorithm.ecp256, Algorithm.ed25519)
                                .map(kind -> Arguments.of(tls, http, kind))));
  }

  @ParameterizedTest
  @MethodSource("everyWay")
  void theLogNamesTheAlert(String tls, String http, Algorithm kind) throws Exception {
    var ours = new Authority("ours", kind);
    var strict =
        new Peer(
            ours,
            options -> {
              options.setProtocols(new String[] {tls});
              options.setApplicationProtocols(new String[] {http});
              options.setNeedClientAuth(true);
            });
    var expired = ours.trustedBy(ours.issue("gateway", Duration.ofDays(-1)));
    try (var log = new LogLines();
        var validator = strict.show(ours.issue("localhost")).serve();
        var gateway =
            new TestGateway(
                new DefaultSslBundleRegistry("out", expired),
                "validator.urls=https://localhost:" + validator.getLocalPort(),
                "validator.ssl-bundle=out")) {
      assertThat(gateway.post("{}").statusCode()).isEqualTo(502);
      assertThat(log.lines)
          .filteredOn(line -> line.startsWith("WARN Validator"))
          .singleElement()
          .asString()
          .containsPattern("(?i)alert.*certificate_(unknown|expired)");
    }
  }
}
