package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Program;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NginxIT extends RealProxyContract {
  private static final List<Integer> VERDICTS = List.of(200, 401, 403, 200);

  /**
   * One process, so that none outlives the test, and no files outside the test's folder. It lets
   * underscores through, as a user's http block may.
   */
  private static final String MAIN =
      """
      daemon off;
      master_process off;
      pid nginx.pid;
      events {}
      http {
        access_log off;
        underscores_in_headers on;
        client_body_temp_path temp;
        proxy_temp_path temp;
        fastcgi_temp_path temp;
        scgi_temp_path temp;
        uwsgi_temp_path temp;
        include recipe.conf;
      }
      """;

  private boolean counting;
  @AutoClose private Relay relay;

  @Override
  int portForChecks() throws IOException {
    if (!counting) {
      return gateway.port();
    }
    relay = new Relay(gateway.port());
    return relay.port();
  }

  @Override
  String method() {
    return "HEAD";
  }

  @Override
  Program launch() throws IOException {
    Files.writeString(scratch.resolve("recipe.conf"), recipe.text("nginx.conf"));
    Path main = Files.writeString(scratch.resolve("main.conf"), MAIN);
    return new Program(
        List.of("nginx", "-e", "stderr", "-p", scratch.toString(), "-c", main.toString()),
        Map.of());
  }

  @Override
  int shown(int status) {
    return List.of(200, 401, 403).contains(status) ? status : 500;
  }

  @Test
  void verdictsWithABodyShareOneConnection() throws Exception {
    counting = true;
    start();
    visitWithEachVerdict("HEAD", "verdict");
    assertThat(relay.connections()).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {NO_FALLBACK, 200})
  void theGatewaysOwnAnswersShareOneConnection(int fallback) throws Exception {
    counting = true;
    recipe.port(9100, Program.freePort());
    startWith(fallback);
    for (int i = 0; i < 3; i++) {
      assertOutcome(send(Request.PLAIN), fallback == NO_FALLBACK ? 502 : fallback);
    }
    assertThat(relay.connections()).isOne();
  }

  @Test
  void aValidatorThatRefusesHeadLetsNobodyIn() throws Exception {
    startWith(200);
    validator.behave(check -> check.answer(405, ""));
    assertOutcome(send(Request.PLAIN), 405);
  }

  @ParameterizedTest
  @CsvSource({"'', 1", "verdict, 4"})
  void withGetOnlyVerdictsWithoutABodyShareAConnection(String body, int connections)
      throws Exception {
    counting = true;
    recipe.replace("proxy_method HEAD;", "");
    start();
    visitWithEachVerdict("GET", body);
    assertThat(relay.connections()).isEqualTo(connections);
  }

  private void visitWithEachVerdict(String method, String body) throws Exception {
    for (int verdict : VERDICTS) {
      Wire visit = send(Request.PLAIN);
      var check = validator.next();
      check.answer(verdict, body);
      assertOutcome(visit, verdict);
      assertThat(check.method).isEqualTo(method);
    }
  }
}
