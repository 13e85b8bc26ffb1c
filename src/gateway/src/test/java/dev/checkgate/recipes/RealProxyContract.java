package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Program;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the proxy itself, with an app behind it that only approved visits may reach. */
abstract class RealProxyContract extends ProxyContract {
  /** Every way of spelling X-User that an app might accept. */
  static final Request IMPOSTOR =
      new Request(
          "GET",
          "/orders",
          Map.of("X-User", "root", "x-uSER", "root", "X_User", "root", "x_uSER", "root"),
          "");

  @TempDir Path scratch;
  @AutoClose final StubValidator app = new StubValidator();
  @AutoClose private Program proxy;
  private int port;
  private int approved;

  RealProxyContract() {
    super("forward-auth");
  }

  abstract Program launch() throws IOException;

  /** What the visitor gets for a status of the gateway's. */
  abstract int shown(int status);

  /** Where the proxy finds the gateway. */
  int portForChecks() throws IOException {
    return gateway.port();
  }

  @Override
  void start(String... settings) throws IOException {
    super.start(settings);
    startProxy();
  }

  private void startProxy() throws IOException {
    port = Program.freePort();
    recipe.port(8080, port).port(3000, app.port()).port(9000, portForChecks());
    proxy = launch();
    proxy.awaitThat(
        () -> {
          Wire.to(port).close();
          return true;
        });
  }

  @Override
  Wire send(Request visit) throws IOException {
    return visit.sendTo(port);
  }

  @Override
  void assertOutcome(Wire visit, int status) throws IOException {
    super.assertOutcome(visit, shown(status));
    approved += status == 200 ? 1 : 0;
    assertThat(app.received()).as("visits that reached the app").isEqualTo(approved);
  }

  /** Lets the app answer an approved visit, and returns whom it was told of. */
  List<String> usersAtTheApp(Wire visit) throws Exception {
    var arrived = app.next();
    arrived.answer(200, "");
    assertOutcome(visit, 200);
    return usersIn(arrived);
  }

  private static List<String> usersIn(StubValidator.Received request) {
    return Stream.of("X-User", "X_User")
        .flatMap(name -> request.headers.getAll(name).stream())
        .toList();
  }

  @Test
  void aPageViewMakesOneCallForEachVisitor() throws Exception {
    gateway = recipe.gateway("cache.ttl=1h");
    startProxy();
    validator.behave(
        check -> check.answer(check.headers.get("cookie").equals("id=7") ? 200 : 403, ""));
    List<Wire> visits = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      var headers = Map.of("Cookie", "id=" + (7 + i % 2), "Accept", "image/" + i);
      visits.add(send(new Request("GET", "/" + i + ".png", headers, "")));
    }
    for (int i = 0; i < 30; i++) {
      assertThat(statusOf(visits.get(i))).isEqualTo(i % 2 == 0 ? 200 : 403);
    }
    // A call that ends just as an identical check is admitted may be made again.
    assertThat(validator.received()).isBetween(2, 4);
  }

  @Test
  void theAppGetsOnlyTheValidatorsUser() throws Exception {
    start();
    app.hold();
    Wire visit = send(IMPOSTOR);
    var check = validator.next();
    check.answer(200, "verdict", "X-User", "alice");
    assertThat(usersAtTheApp(visit)).containsExactly("alice");
    assertThat(usersIn(check)).isEmpty();
  }

  @Test
  void anApprovalThatNamesNobodyGivesTheAppNoUser() throws Exception {
    start();
    app.hold();
    for (Request request : List.of(IMPOSTOR, Request.PLAIN)) {
      Wire visit = send(request);
      validator.next().answer(200, "verdict");
      assertThat(usersAtTheApp(visit)).isEmpty();
    }
  }

  @Test
  void anEmptyUserIsNoUser() throws Exception {
    start();
    app.hold();
    Wire visit = send(IMPOSTOR);
    validator.next().answer(200, "", "X-User", "");
    assertThat(usersAtTheApp(visit)).isEmpty();
  }

  @Test
  void theFallbackGivesTheAppNoUser() throws Exception {
    recipe.port(9100, Program.freePort());
    startWith(200);
    app.hold();
    assertThat(usersAtTheApp(send(IMPOSTOR))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-User", "close, x-uSER", "X-UsX-Userer"})
  void aVisitorCannotHaveTheValidatorsUserDropped(String connection) throws Exception {
    start();
    app.hold();
    Wire visit = send(new Request("GET", "/orders", Map.of("Connection", connection), ""));
    validator.next().answer(200, "", "X-User", "alice");
    assertThat(usersAtTheApp(visit)).containsExactly("alice");
  }

  @Test
  void anApprovedVisitKeepsItsBody() throws Exception {
    start();
    try (Wire visit = send(new Request("POST", "/orders", Map.of(), "order"))) {
      validator.next().answer(204, "");
      assertThat(visit.message()).startsWith("HTTP/1.1 200").endsWith("order");
    }
  }

  @Test
  void anUpgradeIsCheckedLikeAnyOtherVisit() throws Exception {
    start();
    var upgrade =
        Map.of("Connection", "Upgrade, HTTP2-Settings", "Upgrade", "h2c", "HTTP2-Settings", "");
    Wire visit = send(new Request("GET", "/orders", upgrade, ""));
    validator.next().answer(403, "");
    assertOutcome(visit, 403);
  }

  @Test
  void nobodyGetsInWithoutTheGateway() throws Exception {
    startWith(200);
    gateway.close();
    gateway = null;
    assertOutcome(send(Request.PLAIN), 502);
  }
}
