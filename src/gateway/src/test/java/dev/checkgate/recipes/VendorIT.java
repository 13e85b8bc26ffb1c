package dev.checkgate.recipes;

import static dev.checkgate.support.TestGateway.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.LogLines;
import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import dev.checkgate.tls.ThrowawayBundle;
import dev.checkgate.tls.TlsContexts;
import io.netty.handler.ssl.ClientAuth;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;
import reactor.netty.http.HttpProtocol;

/** The recipe for a vendor, through tinyproxy to two stubs. */
class VendorIT {
  private static final SslBundles BUNDLES =
      new DefaultSslBundleRegistry("vendors", ThrowawayBundle.create());

  @AutoClose private final StubValidator vendor = secure().hold();
  @AutoClose private final StubValidator reserve = secure().hold();
  @AutoClose private Program proxy;
  private final Recipe recipe = new Recipe("vendor");

  private static StubValidator secure() {
    var context = new TlsContexts(BUNDLES).forServer("vendors", ClientAuth.NONE);
    return new StubValidator(
        server ->
            server
                .protocol(HttpProtocol.H2, HttpProtocol.HTTP11)
                .secure(spec -> spec.sslContext(context)));
  }

  @BeforeEach
  void startProxy(@TempDir Path folder) throws Exception {
    int port = Program.freePort();
    Path file =
        Files.writeString(
            folder.resolve("tinyproxy.conf"),
            "Listen 127.0.0.1\nBasicAuth gateway s3cret\nPort " + port + "\n");
    proxy = new Program(List.of("tinyproxy", "-d", "-c", file.toString()), Map.of());
    proxy.awaitThat(
        () -> {
          Wire.to(port).close();
          return true;
        });
    recipe.port(3128, port);
  }

  private TestGateway gateway(String... more) {
    Stream<String> replaced =
        Stream.of(
            "--proxy-password=s3cret",
            "--vendor-key=first",
            "--reserve-key=second",
            "sla=61s",
            "validator.urls=https://localhost:" + vendor.port() + "/v1/score",
            "validator.ssl-bundle=vendors",
            "backup.urls=https://localhost:" + reserve.port() + "/v1/score",
            "backup.ssl-bundle=vendors");
    return recipe.gateway(BUNDLES, Stream.concat(replaced, Stream.of(more)).toArray(String[]::new));
  }

  @Test
  void eachVendorGetsItsOwnKeyAndNothingFromInside() throws Exception {
    try (var gateway = gateway("warm-up=1s")) {
      String[] headers = {
        "Cookie", "inside", "X-Tenant", "inside", "Authorization", "inside", "Accept-Language", "de"
      };
      var answer = gateway.postAsync("{}", headers);
      var first = vendor.next();
      first.answer(429, "", "Retry-After", "50");
      assertThat(answer.join().statusCode()).isEqualTo(429);
      answer = gateway.postAsync("{}", headers);
      var second = reserve.next();
      second.answer(429, "", "Retry-After", "3600");
      answer.join();

      assertThat(first.headers.toString())
          .contains("Bearer first", "accept-language: de")
          .doesNotContain("inside", "second", "127.0.0.1", "proxy-auth");
      assertThat(second.headers.toString())
          .contains("x-api-key: second")
          .doesNotContain("inside", "first", "127.0.0.1");
      var paused = gateway.post("{}");
      assertProblem(paused, 429, "rate-limited");
      assertThat(paused.headers().firstValueAsLong("retry-after").orElseThrow()).isBetween(2L, 50L);
      assertThat(List.of(vendor.received(), reserve.received())).containsOnly(1);
      assertThat(gateway.metric("checkgate_answers_total", "\"429\"", "\"backup https"))
          .isEqualTo(1);
      assertThat(proxy.output())
          .contains("CONNECT localhost:" + vendor.port(), "CONNECT localhost:" + reserve.port());
    }
  }

  @Test
  void aVendorThatTheProxyCannotReachLeavesItsChecksToTheReserve() {
    reserve.behave(StubValidator.Received::echo);
    try (var gateway = gateway()) {
      vendor.close();
      assertThat(gateway.post("{}").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void aWrongPasswordIsNamedInTheLogButNotShown() {
    try (var log = new LogLines();
        var gateway = gateway("--proxy-password=wr0ng")) {
      assertProblem(gateway.post("{}"), 502, "validator-unreachable");
      await()
          .until(
              () ->
                  log.lines.stream()
                      .anyMatch(line -> line.matches("(?s).*unreachable.*status: 40[17].*")));
      assertThat(log.lines).noneMatch(line -> line.contains("wr0ng"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void plainValidatorsAreTunnelledToo(String scheme) {
    try (var plain = new StubValidator();
        var gateway =
            recipe.gateway(
                "--proxy-password=s3cret",
                "--vendor-key=k",
                "--reserve-key=k",
                "sla=61s",
                "validator.urls=" + plain.url(scheme),
                "backup.urls=" + plain.url(scheme))) {
      String body = "x".repeat(300_000);
      for (int i = 0; i < 10; i++) {
        assertThat(gateway.post(body).body()).isEqualTo(body);
      }
      assertThat(plain.connections()).isLessThan(5);
    }
  }
}
