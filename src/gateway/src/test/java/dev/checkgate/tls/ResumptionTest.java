package dev.checkgate.tls;

import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import io.netty.pkitesting.CertificateBuilder.Algorithm;
import io.netty.pkitesting.X509Bundle;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

/** A session does not outlive its certificate. P-256 gets BoringSSL, and Ed25519 the JDK's TLS. */
@ParameterizedClass
@CsvSource({"TLSv1.2, ecp256", "TLSv1.3, ecp256", "TLSv1.2, ed25519", "TLSv1.3, ed25519"})
class ResumptionTest {
  private final Authority ours;
  private final Peer peer;
  private final DefaultSslBundleRegistry bundles;

  ResumptionTest(String protocol, Algorithm kind) throws Exception {
    ours = new Authority("ours", kind);
    peer = new Peer(ours, protocol);
    bundles = new DefaultSslBundleRegistry("own", ours.trustedBy(ours.issue("localhost")));
  }

  private TestGateway askingForCertificates(StubValidator validator) {
    return new TestGateway(
        bundles,
        "validator.urls=" + validator.url("http"),
        "--server.ssl.bundle=own",
        "--server.ssl.client-auth=need");
  }

  /** A machine that is too slow for one short certificate tries again with the next. */
  private void outliveACertificate(Callable<Boolean> exchange) {
    X509Bundle used =
        await()
            .ignoreExceptions()
            .until(
                () -> {
                  X509Bundle brief = ours.issue("localhost", Duration.ofSeconds(2));
                  peer.show(brief);
                  boolean hasSession = exchange.call();
                  return hasSession && exchange.call() ? brief : null;
                },
                brief -> brief != null);
    await()
        .until(
            () ->
                Instant.now()
                    .isAfter(used.getCertificate().getNotAfter().toInstant().plusMillis(1)));
  }

  @Test
  void aCallerIsRefusedFromItsCertificatesExpiryToItsRenewal() throws Exception {
    try (var validator = new StubValidator();
        var gateway = askingForCertificates(validator)) {
      Callable<Boolean> call = () -> peer.call(gateway.port()) != null;
      outliveACertificate(call);
      int before = validator.received();
      for (int i = 0; i < 3; i++) {
        assertThatIOException().isThrownBy(call::call);
      }
      assertThat(validator.received()).isEqualTo(before);

      peer.show(ours.issue("localhost"));
      await().ignoreExceptions().until(call);
    }
  }

  @Test
  void aValidatorIsRefusedFromItsCertificatesExpiryToItsRenewal() throws Exception {
    try (var validator = peer.serve();
        var gateway =
            new TestGateway(
                bundles,
                "validator.urls=https://localhost:" + validator.getLocalPort(),
                "validator.idle-timeout=0",
                "validator.ssl-bundle=own")) {
      Callable<Boolean> call = () -> gateway.post("").statusCode() == 200;
      outliveACertificate(call);
      assertProblem(gateway.post(""), 502, "validator-unreachable");

      peer.show(ours.issue("localhost"));
      await().until(call);
    }
  }

  @Test
  void anExpiredCertificateThatThePathDoesNotNeedIsNoObstacle() throws Exception {
    X509Bundle own = ours.issue("caller");
    X509Bundle crossSigned = new Authority("retired").issue("ours", Duration.ofDays(-1));
    peer.show(own, new Certificate[] {own.getCertificate(), crossSigned.getCertificate()});
    try (var validator = new StubValidator();
        var gateway = askingForCertificates(validator)) {
      for (int i = 0; i < 3; i++) {
        peer.call(gateway.port());
      }
      assertThat(validator.received()).isEqualTo(3);
    }
  }
}
