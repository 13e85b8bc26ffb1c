package dev.checkgate.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.CheckgateProcess;
import dev.checkgate.support.LogLines;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import io.netty.pkitesting.CertificateBuilder.Algorithm;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;

/** Certificates that change, and keys that are not theirs. */
class RenewalTest {
  private static final String MISMATCH =
      "the SSL bundle '%s' cannot be used: its private key does not match its certificate";

  private final Authority ours = new Authority("ours");
  private final X509Bundle first = ours.issue("localhost");
  private final X509Bundle second = ours.issue("localhost");
  @AutoClose private final StubValidator validator = new StubValidator();
  @AutoClose private final LogLines log = new LogLines();
  private final String urls = "validator.urls=" + validator.url("http");
  @TempDir private Path folder;

  RenewalTest() throws Exception {}

  private void assertShows(int port, X509Bundle expected) throws Exception {
    assertThat(new Peer(ours, "TLSv1.3").call(port)).isEqualTo(expected.getCertificate());
  }

  private Path writeJks(X509Bundle certificate, X509Bundle key) throws Exception {
    Path file = folder.resolve("store.jks");
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    char[] password = "secret".toCharArray();
    store.setKeyEntry(
        "own", key.getKeyPair().getPrivate(), password, certificate.getCertificatePath());
    try (var out = Files.newOutputStream(file)) {
      store.store(out, password);
    }
    return file;
  }

  @ParameterizedTest
  @CsvSource({
    "rsa2048, rsa2048",
    "ecp256, ecp256",
    "ed25519, ed25519",
    "ecp256, ecp384",
    "rsa2048, ecp256"
  })
  void anotherCertificatesKeyStopsStartUp(Algorithm certified, Algorithm key) throws Exception {
    SslBundle odd =
        ours.trustedBy(
            new Authority("a", certified).issue("a"), new Authority("b", key).issue("b"));
    var bundles = new DefaultSslBundleRegistry("odd", odd);
    assertThatThrownBy(() -> new TestGateway(bundles, urls, "--server.ssl.bundle=odd").close())
        .hasMessage("server.ssl.bundle: " + MISMATCH, "odd");
    assertThatThrownBy(
            () ->
                new TestGateway(
                        bundles,
                        "validator.urls=https://localhost:" + validator.port(),
                        "validator.ssl-bundle=odd")
                    .close())
        .hasMessage("checkgate.validator.ssl-bundle: " + MISMATCH, "odd");
  }

  @Test
  void checkConfigRefusesAKeystoreWithAnotherCertificatesKey() throws Exception {
    try (var check =
        new CheckgateProcess(
            Map.of(),
            "check-config",
            "--checkgate." + urls,
            "--server.ssl.bundle=in",
            "--spring.ssl.bundle.jks.in.keystore.location=" + writeJks(first, second),
            "--spring.ssl.bundle.jks.in.keystore.password=secret")) {
      assertThat(check.restOfOutput()).contains(MISMATCH.formatted("in"));
      assertThat(check.exitCode()).isEqualTo(2);
    }
  }

  @Test
  void aNewKeyAloneLeavesTheOldCertificateInUse() throws Exception {
    var bundles = new DefaultSslBundleRegistry("in", ours.trustedBy(first));
    try (var gateway = new TestGateway(bundles, urls, "--server.ssl.bundle=in")) {
      bundles.updateBundle("in", ours.trustedBy(first, second));
      assertShows(gateway.port(), first);
      bundles.updateBundle("in", ours.trustedBy(second));
      assertShows(gateway.port(), second);
      assertThat(log.lines)
          .filteredOn(line -> line.contains("SSL bundle"))
          .containsExactly(
              "ERROR The old certificates stay in use, because " + MISMATCH.formatted("in"),
              "INFO New connections use the renewed SSL bundle 'in'");
    }
  }

  @Test
  void aReloadRenewsEveryBundleInUseOrNone() throws Exception {
    var unwatched =
        new DefaultSslBundleRegistry("in", ours.trustedBy(first)) {
          @Override
          public void addBundleUpdateHandler(String name, Consumer<SslBundle> handler) {}
        };
    unwatched.registerBundle("out", ours.trustedBy(first));
    String[] settings = {
      urls,
      "--server.ssl.bundle=in",
      "routes.b.path=/b",
      "routes.b.validator.urls=https://localhost:" + validator.port(),
      "routes.b.validator.ssl-bundle=out"
    };
    try (var gateway = new TestGateway(unwatched, settings)) {
      assertThat(gateway.reload(settings)).isTrue();
      unwatched.updateBundle("in", ours.trustedBy(second));
      unwatched.updateBundle("out", ours.trustedBy(first, second));

      assertThat(gateway.reload(settings)).isFalse();
      assertThat(gateway.metric("checkgate_reload_refused")).isOne();
      assertThat(log.lines)
          .anyMatch(
              line -> line.endsWith("force. spring.ssl.bundle: " + MISMATCH.formatted("out")));
      assertThat(gateway.reload(urls, "--server.ssl.bundle=in", "--BACKEND_NAME=other")).isFalse();
      assertShows(gateway.port(), first);

      assertThat(gateway.reload(urls, "--server.ssl.bundle=in")).isTrue();
      assertShows(gateway.port(), second);
      assertThat(log.lines).filteredOn(line -> line.contains("renewed SSL bundle")).hasSize(1);
    }
  }

  @Test
  void aHangUpReadsTheFilesAsTheyAreNow() throws Exception {
    Path authority =
        Files.writeString(folder.resolve("ca.pem"), new Authority("old").root.getCertificatePEM());
    Path settings = Files.writeString(folder.resolve("gate.properties"), "checkgate." + urls);
    try (var secure = new Peer(ours, "TLSv1.3").show(first).serve();
        var gateway =
            new CheckgateProcess(
                Map.of(),
                "--spring.config.import=" + settings,
                "--server.ssl.bundle=in",
                "--spring.ssl.bundle.jks.in.keystore.location=" + writeJks(first, first),
                "--spring.ssl.bundle.jks.in.keystore.password=secret",
                "--spring.ssl.bundle.pem.out.truststore.certificate=" + authority)) {
      int port = Integer.parseInt(gateway.await("checks at https://127.0.0.1:(\\d+)"));
      assertShows(port, first);
      writeJks(second, second);
      Files.writeString(authority, ours.root.getCertificatePEM());
      Files.writeString(
          settings,
          "checkgate.validator.ssl-bundle=out\ncheckgate.validator.urls=https://localhost:"
              + secure.getLocalPort());
      gateway.hangUp();
      gateway.await("(Reloaded) the settings");
      assertShows(port, second);
    }
  }
}
