package dev.checkgate.tls;

import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.CheckgateProcess;
import dev.checkgate.support.GrpcPeers;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.stub.ClientCalls;
import io.netty.handler.ssl.ClientAuth;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import reactor.netty.http.Http11SslContextSpec;
import reactor.netty.http.Http2SslContextSpec;
import reactor.netty.http.HttpProtocol;
import reactor.netty.tcp.SslProvider.GenericSslContextSpec;

class TlsTest {
  private final Authority ours = new Authority("ours");
  private final Authority strangers = new Authority("strangers");

  TlsTest() throws Exception {}

  /** A validator that demands a client certificate from our authority. */
  private StubValidator validator(X509Bundle certificate, boolean http2) {
    var managers = ours.trustedBy(certificate).getManagers();
    var keys = managers.getKeyManagerFactory();
    GenericSslContextSpec<?> spec =
        (http2 ? Http2SslContextSpec.forServer(keys) : Http11SslContextSpec.forServer(keys))
            .configure(
                builder ->
                    builder
                        .trustManager(managers.getTrustManagerFactory())
                        .clientAuth(ClientAuth.REQUIRE));
    return new StubValidator(
            server ->
                server
                    .protocol(http2 ? HttpProtocol.H2 : HttpProtocol.HTTP11)
                    .secure(tls -> tls.sslContext(spec)))
        .behave(check -> check.answer(200, check.version));
  }

  private static String urlOf(StubValidator validator) {
    return "validator.urls=https://localhost:" + validator.port() + "/";
  }

  private static HttpResponse<String> post(int port, SslBundle bundle, HttpClient.Version version)
      throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create("https://localhost:" + port + "/check"))
            .POST(BodyPublishers.ofString("{}"));
    return HttpClient.newBuilder()
        .sslContext(bundle.createSslContext())
        .version(version)
        .build()
        .send(request.build(), BodyHandlers.ofString());
  }

  @ParameterizedTest
  @CsvSource({"true, HTTP/2.0", "false, HTTP/1.1"})
  void negotiatesWithAValidatorOfAPrivateAuthority(boolean http2, String version) throws Exception {
    var bundles = new DefaultSslBundleRegistry("out", ours.trustedBy(ours.issue("gateway")));
    try (var validator = validator(ours.issue("localhost"), http2);
        var gateway = new TestGateway(bundles, urlOf(validator), "validator.ssl-bundle=out")) {
      for (int i = 0; i < 4; i++) {
        assertThat(gateway.post("{}").body()).isEqualTo(version);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"rsa2048", "ecp256", "ecp384", "ed25519"})
  void everyKindOfKeyServesACallerAndNamesIt(CertificateBuilder.Algorithm kind) throws Exception {
    var authority = new Authority("any", kind);
    var bundles =
        new DefaultSslBundleRegistry("in", authority.trustedBy(authority.issue("localhost")));
    try (var validator = new StubValidator();
        var gateway =
            new TestGateway(
                bundles,
                "validator.urls=" + validator.url("http"),
                "--server.ssl.bundle=in",
                "--server.ssl.client-auth=need",
                "priority.critical.callers=CN=shop")) {
      var context = authority.trustedBy(authority.issue("shop")).createSslContext();
      var request =
          HttpRequest.newBuilder(URI.create("https://localhost:" + gateway.port() + "/check"))
              .POST(BodyPublishers.ofString("{}"))
              .build();
      // The later connections resume the first one's session.
      for (int i = 0; i < 3; i++) {
        var client = HttpClient.newBuilder().sslContext(context).build();
        assertThat(client.send(request, BodyHandlers.ofString()).statusCode()).isEqualTo(200);
      }
      assertThat(gateway.metric("checkgate_priority_checks_total", "critical")).isEqualTo(3);
    }
  }

  @Test
  void grpcForAValidatorThatNegotiatesHttp1IsRefusedAndCostsOneConnection() throws Exception {
    var bundles = new DefaultSslBundleRegistry("out", ours.trustedBy(ours.issue("gateway")));
    try (var validator = validator(ours.issue("localhost"), false);
        var gateway =
            new TestGateway(bundles, urlOf(validator), "validator.ssl-bundle=out", "path=/**");
        var peers = new GrpcPeers(null)) {
      var client = peers.clientOf(gateway.port());
      var method = GrpcPeers.method("risk.Scorer/Score", MethodType.UNARY);
      for (int i = 0; i < 3; i++) {
        assertThatThrownBy(
                () -> ClientCalls.blockingUnaryCall(client, method, CallOptions.DEFAULT, "x"))
            .hasMessageContaining("gRPC needs HTTP/2");
      }
      assertThat(List.of(validator.connections(), validator.received())).containsExactly(1, 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"wrong host", "expired", "unknown authority", "no bundle"})
  void sendsNothingToAValidatorWithABadCertificate(String fault) throws Exception {
    X509Bundle certificate =
        switch (fault) {
          case "wrong host" -> ours.issue("elsewhere.example");
          case "expired" -> ours.issue("localhost", Duration.ofDays(-1));
          case "unknown authority" -> strangers.issue("localhost");
          default -> ours.issue("localhost");
        };
    var bundles = new DefaultSslBundleRegistry("out", ours.trustedBy(ours.issue("gateway")));
    try (var validator = validator(certificate, true);
        var gateway =
            new TestGateway(
                bundles,
                urlOf(validator),
                fault.equals("no bundle") ? "path=/check" : "validator.ssl-bundle=out")) {
      assertProblem(gateway.post("{}"), 502, "validator-unreachable");
      assertThat(validator.received()).isZero();
    }
  }

  @Test
  void aRenewedClientCertificateIsUsedWithoutARestart() throws Exception {
    var bundles =
        new DefaultSslBundleRegistry(
            "out", ours.trustedBy(ours.issue("gateway", Duration.ofDays(-1))));
    try (var validator = validator(ours.issue("localhost"), true);
        var gateway = new TestGateway(bundles, urlOf(validator), "validator.ssl-bundle=out")) {
      assertThat(gateway.post("{}").statusCode()).isEqualTo(502);
      bundles.updateBundle("out", ours.trustedBy(ours.issue("gateway")));
      await().until(() -> gateway.post("{}").statusCode() == 200);
    }
  }

  @Test
  void callersGetEitherProtocolAndNeedOurCertificateWhenAsked() throws Exception {
    var bundles = new DefaultSslBundleRegistry("in", ours.trustedBy(ours.issue("localhost")));
    try (var validator = new StubValidator();
        var gateway =
            new TestGateway(
                bundles,
                "validator.urls=" + validator.url("http"),
                "--server.ssl.bundle=in",
                "--server.ssl.client-auth=need",
                "priority.critical.callers=CN=caller")) {
      for (var version : HttpClient.Version.values()) {
        var answer = post(gateway.port(), ours.trustedBy(ours.issue("caller")), version);
        assertThat(answer.body()).isEqualTo("{}");
        assertThat(answer.version()).isEqualTo(version);
      }
      for (X509Bundle shown : new X509Bundle[] {null, strangers.issue("caller")}) {
        assertThatIOException()
            .isThrownBy(
                () -> post(gateway.port(), ours.trustedBy(shown), HttpClient.Version.HTTP_2));
      }
      assertThat(validator.received()).isEqualTo(2);
      assertThat(gateway.metric("checkgate_priority_checks_total", "critical")).isEqualTo(2);
    }
  }

  @Test
  void renewedFilesReachCallersWithoutARestart(@TempDir Path folder) throws Exception {
    Path pem = folder.resolve("server.pem");
    X509Bundle first = strangers.issue("localhost");
    Files.writeString(pem, first.getCertificatePEM() + first.getPrivateKeyPEM());
    try (var validator = new StubValidator();
        var gateway =
            new CheckgateProcess(
                Map.of(),
                "--checkgate.validator.urls=" + validator.url("http"),
                "--server.ssl.bundle=in",
                "--spring.ssl.bundle.pem.in.keystore.certificate=file:" + pem,
                "--spring.ssl.bundle.pem.in.keystore.private-key=file:" + pem,
                "--spring.ssl.bundle.pem.in.reload-on-update=true",
                "--spring.ssl.bundle.watch.file.quiet-period=200ms")) {
      int port = Integer.parseInt(gateway.await("checks at https://127.0.0.1:(\\d+)"));
      assertThatIOException()
          .isThrownBy(() -> post(port, ours.trustedBy(null), HttpClient.Version.HTTP_2));
      X509Bundle renewed = ours.issue("localhost");
      Files.writeString(pem, renewed.getCertificatePEM() + renewed.getPrivateKeyPEM());
      await()
          .ignoreExceptions()
          .until(
              () ->
                  post(port, ours.trustedBy(null), HttpClient.Version.HTTP_2).statusCode() == 200);
    }
  }
}
