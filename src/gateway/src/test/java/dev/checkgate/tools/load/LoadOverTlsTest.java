package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.netty.DisposableServer;
import reactor.netty.http.Http11SslContextSpec;
import reactor.netty.http.Http2SslContextSpec;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;
import reactor.netty.tcp.SslProvider.GenericSslContextSpec;

class LoadOverTlsTest {
  @TempDir static Path folder;
  private static File certificate;
  private static File key;

  @BeforeAll
  static void issueCertificateForTheLoopbackAddress() throws Exception {
    File store = folder.resolve("store.p12").toFile();
    List<String> keytool =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                store.getPath()));
    keytool.addAll(
        List.of(
            "-genkeypair -alias a -keyalg EC -storepass changeit -dname CN=test -ext san=ip:127.0.0.1"
                .split(" ")));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    char[] password = "changeit".toCharArray();
    KeyStore keys = KeyStore.getInstance(store, password);
    certificate = pem("CERTIFICATE", keys.getCertificate("a").getEncoded());
    key = pem("PRIVATE KEY", keys.getKey("a", password).getEncoded());
  }

  @Test
  void negotiatesHttp2AndPresentsAClientCertificate() {
    Consumer<SslContextBuilder> mutual =
        tls -> tls.trustManager(certificate).clientAuth(ClientAuth.REQUIRE);
    Invocation run =
        load(
            HttpProtocol.H2,
            Http2SslContextSpec.forServer(certificate, key).configure(mutual),
            "127.0.0.1",
            "--cacert=" + certificate,
            "--cert=" + certificate,
            "--key=" + key);

    assertThat(run.out()).contains("over HTTP/2", "5 of 5");
  }

  @Test
  void fallsBackToHttp1() {
    assertThat(loadHttp1("127.0.0.1", "--cacert=" + certificate).out())
        .contains("over HTTP/1.1", "5 of 5");
  }

  @Test
  void grpcDoesNotFallBackToHttp1() {
    Invocation run =
        loadHttp1("127.0.0.1", "--cacert=" + certificate, "--grpc", "--body=" + certificate);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("does not offer HTTP/2");
  }

  @Test
  void refusesAnUntrustedCertificate() {
    Invocation run = loadHttp1("127.0.0.1");

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("Cannot connect", "certification path");
  }

  @Test
  void refusesACertificateForAnotherHost() {
    Invocation run = loadHttp1("localhost", "--cacert=" + certificate);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains("matching localhost");
  }

  @Test
  void namesTheFileThatItCannotUse() {
    String cert = "--cert=" + certificate;

    assertThat(loadHttp1("127.0.0.1", cert, "--key=" + certificate).err())
        .contains("--key: " + certificate + " holds no PEM private key");
    assertThat(loadHttp1("127.0.0.1", "--cacert=" + key).err())
        .contains("--cacert: " + key + " holds no PEM certificate");
    assertThat(loadHttp1("127.0.0.1", cert, "--key=" + folder).err())
        .contains("--key: cannot read " + folder);
  }

  private static Invocation loadHttp1(String host, String... options) {
    return load(
        HttpProtocol.HTTP11, Http11SslContextSpec.forServer(certificate, key), host, options);
  }

  private static Invocation load(
      HttpProtocol protocol, GenericSslContextSpec<?> tls, String host, String... options) {
    DisposableServer server =
        HttpServer.create()
            .host("127.0.0.1")
            .protocol(protocol)
            .secure(spec -> spec.sslContext(tls))
            .handle((request, response) -> request.receive().then(response.send()))
            .bindNow();
    try {
      List<String> arguments =
          new ArrayList<>(
              List.of(
                  "https://" + host + ":" + server.port() + "/test.Engine/Check",
                  "--rate=50",
                  "--duration=100ms",
                  "--sla=1m"));
      arguments.addAll(List.of(options));
      return Invocation.of(new LoadCommand(), arguments.toArray());
    } finally {
      server.disposeNow();
    }
  }

  private static File pem(String type, byte[] der) throws Exception {
    String text =
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(type, Base64.getMimeEncoder().encodeToString(der), type);
    return Files.writeString(folder.resolve(type + ".pem"), text).toFile();
  }
}
