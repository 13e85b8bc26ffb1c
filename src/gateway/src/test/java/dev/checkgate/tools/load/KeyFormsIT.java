package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Program;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.pem.PemContent;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** Client keys as OpenSSL writes them, shown to a server that demands one. */
class KeyFormsIT {
  private static final String EC = "ec -pkeyopt ec_paramgen_curve:P-256";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "rsa:2048, openssl pkey -in key -traditional, RSA PRIVATE KEY,",
    EC + ", openssl pkey -in key -traditional, EC PRIVATE KEY,",
    EC + ", openssl ecparam -name prime256v1; openssl ec -in key, EC PARAMETERS,",
    "rsa:2048, cat cert key, CERTIFICATE,",
    "ed25519, cat key, PRIVATE KEY,",
    "rsa:2048, openssl pkcs8 -topk8 -in key -passout pass:hush, ENCRYPTED PRIVATE KEY, hush"
  })
  void readsWhatTheGatewayReads(String algorithm, String convert, String label, String password)
      throws Exception {
    Program.run(
        "sh",
        "-ec",
        """
        cd '%s'
        openssl req -x509 -newkey %s -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName=IP:127.0.0.1
        (%s) > form
        """
            .formatted(folder, algorithm, convert));
    assertThat(folder.resolve("form")).content().startsWith("-----BEGIN " + label);
    File cert = folder.resolve("cert").toFile();
    var keys = PemContent.load(folder.resolve("key")).getPrivateKey();
    SslContext tls =
        SslContextBuilder.forServer(keys, PemContent.load(cert.toPath()).getCertificates())
            .sslProvider(SslProvider.JDK)
            .trustManager(cert)
            .clientAuth(ClientAuth.REQUIRE)
            .build();
    DisposableServer server =
        HttpServer.create()
            .host("127.0.0.1")
            .secure(spec -> spec.sslContext(tls))
            .handle((request, response) -> request.receive().then(response.send()))
            .bindNow();
    try {
      Invocation run =
          Invocation.of(
              new LoadCommand(),
              "https://127.0.0.1:" + server.port(),
              "--rate=1",
              "--duration=1ms",
              "--sla=1m",
              "--cacert=" + cert,
              "--cert=" + cert,
              "--key=" + folder.resolve("form"),
              password == null ? "--quiet" : "--key-password=" + password);

      assertThat(run.out()).as(run.err()).contains("1 of 1");
    } finally {
      server.disposeNow();
    }
  }
}
