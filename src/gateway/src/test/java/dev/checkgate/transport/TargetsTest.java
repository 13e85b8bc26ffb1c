package dev.checkgate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The query that a validator gets, and the Location that a caller gets. */
class TargetsTest {
  private static final String OWN = "mode=strict&api_key=k&filter[kind]=a";

  @AutoClose
  private static final StubValidator VALIDATOR =
      new StubValidator()
          .behave(check -> check.answer(307, check.uri, "location", check.headers.get("x-to", "")));

  private static final String ORIGIN = "http://127.0.0.1:" + VALIDATOR.port();

  @AutoClose
  private static final TestGateway GATEWAY =
      new TestGateway(
          "validator.urls=" + ORIGIN + "/validate?" + OWN,
          "routes.policy.path=/policy/**",
          "routes.policy.validator.urls=" + ORIGIN + "/v1/data",
          "routes.all.path=/**",
          "routes.all.validator.urls=" + ORIGIN);

  private static String answer(String target, String location) throws IOException {
    try (var caller = Wire.to(GATEWAY.port())) {
      return caller
          .send("POST " + target + " HTTP/1.1\nHost: g\nX-To: " + location + "\n\n")
          .message();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mode=lax, ''",
    "a=1&mode=lax&b=2, &a=1&b=2",
    "%6Dode=lax&%256Dode=lax&MODE=lax&mode&mode%00x=lax&+mode=lax, ''",
    "mode[]=lax&mode%5Bx%5D=lax&[mode]=lax, ''",
    "a=1;mode=lax, &a=1",
    "mode=lax;a=1, &a=1",
    "api.key=x&api+key=x, ''",
    "filter=x&filter[]=x&filter[kind][0]=x&filter[size]=9, &filter[size]=9",
    "model=7&mod=1&a=mode&b=1;c=2&&=x, &model=7&mod=1&a=mode&b=1;c=2&&=x"
  })
  void aCallerCannotRestateAParameterOfTheUrl(String sent, String passed) throws IOException {
    assertThat(answer("/check?" + sent, "")).endsWith("\n/validate?" + OWN + passed);
  }

  @Test
  void aQueryWithOtherNamesPassesAsItWasWritten() {
    var random = new Random(1);
    var query = new FixedQuery("mode=strict");
    for (int i = 0; i < 2000; i++) {
      var text = new StringBuilder();
      random.ints(random.nextInt(12), 0, 10).forEach(n -> text.append("ab=&;[]%+.".charAt(n)));
      assertThat(query.before(text.toString())).isEqualTo("mode=strict&" + text);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/policy/a, ORIGIN/v1/data/a/?x=1#top, /policy/a/?x=1#top",
    "/policy/a, ORIGIN/v1/data, /policy",
    "/policy, ORIGIN/v1/data/, /policy/",
    "/check, ORIGIN/validate/?api_key=k&x=1, /check/?x=1",
    "/a, ORIGIN/b, /b",
    "/a, ORIGIN, /",
    "/a, ORIGIN//elsewhere.test/b, /.//elsewhere.test/b",
    "/check, ORIGIN/login, ORIGIN/login",
    "/check, ORIGIN/validate/more, ORIGIN/validate/more",
    "/policy/a, ORIGIN/v1/database, ORIGIN/v1/database",
    "/policy/a, /v1/data/b, /v1/data/b",
    "/a, https://login.test/b, https://login.test/b",
    "/a, not a url, not a url"
  })
  void aRedirectWithinTheRouteLeadsThroughTheGateway(String path, String given, String passed)
      throws IOException {
    assertThat(answer(path, given.replace("ORIGIN", ORIGIN)))
        .containsIgnoringCase("location: " + passed.replace("ORIGIN", ORIGIN) + "\r\n");
  }
}
