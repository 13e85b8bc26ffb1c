package dev.checkgate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.TestSettings;
import dev.checkgate.warmup.WarmUpRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteSettingsTest {
  private static final String[] POLICY = {
    "routes.policy.path=/policy/**", "routes.policy.validator.urls=http://p/v1"
  };

  private static List<RouteSettings> read(String... more) {
    Map<String, Object> properties = new HashMap<>();
    Stream.concat(Stream.of(POLICY), Stream.of(more))
        .map(setting -> setting.split("=", 2))
        .forEach(
            pair ->
                properties.put(
                    pair[0].startsWith("--") ? pair[0].substring(2) : "checkgate." + pair[0],
                    pair[1]));
    return TestSettings.of(properties).routes();
  }

  @Test
  void aNamedRouteInheritsTimesAndLimitsAndNothingThatCouldApproveACheck() {
    List<RouteSettings> routes =
        read(
            "validator.urls=http://v/",
            "sla=1s",
            "validator.timeout=0.7s",
            "max-body=2KB",
            "bulkhead.max-concurrent=7",
            "rate-limit.per-second=9",
            "routes.policy.rate-limit.per-second=3",
            "validator.idempotent=true",
            "methods=*",
            "response=envelope",
            "fallback.body={}",
            "fallback.status=200",
            "blocking.jars=plugins");
    assertThat(routes).extracting(RouteSettings::name).containsExactly("default", "policy");
    RouteProperties policy = routes.get(1).properties();
    assertThat(policy.sla()).hasMillis(1000);
    assertThat(policy.timeout()).hasMillis(700);
    assertThat(policy.maxBodyBytes()).isEqualTo(2048);
    assertThat(policy.bulkhead().maxConcurrent()).isEqualTo(7);
    assertThat(policy.rateLimit().perSecond()).isEqualTo("3");
    assertThat(policy.validator().urls()).containsExactly("http://p/v1");
    assertThat(policy.validator().idempotent()).isFalse();
    assertThat(policy.methods()).containsExactly("POST");
    assertThat(policy.response()).isEqualTo(RouteProperties.ResponseMode.PASSTHROUGH);
    assertThat(policy.fallback()).isEqualTo(new RouteProperties.Fallback(null, null));
    assertThat(policy.blocking().jars()).isEmpty();
  }

  @Test
  void theDefaultRouteExistsOnlyWithAValidatorAndUnsetTimesFollowARoutesOwnSla() {
    assertThat(read("sla=1s", "routes.policy.sla=120ms", "fallback.body="))
        .singleElement()
        .satisfies(route -> assertThat(route.properties().timeout()).hasMillis(100));
  }

  @Test
  void aVariableReachesARouteWhoseNameHasDashes() {
    Map<String, String> given =
        Map.of(
            "checkgate.routes.fraud-eu.path",
            "/eu",
            "CHECKGATE_ROUTES_FRAUDEU_VALIDATOR_URLS",
            "http://eu/",
            "CHECKGATE_ROUTES_FRAUDEU_RATE_LIMIT_PER_SECOND",
            "5",
            "CHECKGATE_BULKHEAD_MAX_CONCURRENT",
            "6");
    List<RouteSettings> routes = TestSettings.ofVariables(given).routes();
    assertThat(routes).extracting(RouteSettings::name).containsExactly("fraud-eu");
    RouteProperties route = routes.get(0).properties();
    assertThat(
            List.of(
                route.path(),
                route.rateLimit().perSecond().intValue(),
                route.bulkhead().maxConcurrent()))
        .isEqualTo(List.of("/eu", 5, 6));
    assertThatThrownBy(
            () ->
                TestSettings.ofVariables(Map.of("CHECKGATE_ROUTES_EU_VALIDATOR_URL", "http://eu/")))
        .hasMessageContaining("Did you mean CHECKGATE_ROUTES_EU_VALIDATOR_URLS?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          routes.policy.validator.timout=1s  | Did you mean checkgate.routes.policy.validator.timeout?
          routes.other.pth=/x                | Did you mean checkgate.routes.other.path?
          routes.policy.warm-up=1s           | checkgate.routes.policy.warm-up is not a setting
          --routes.policy.sla=1s             | Did you mean checkgate.routes.policy.sla?
          routes.policy.sla=soon             | checkgate.routes.policy.sla must be a time
          routes.policy.validator.timeout=1s | is above checkgate.routes.policy.sla (300ms)
          routes.policy.fallback.body={}     | checkgate.routes.policy.fallback.status is required
          routes.policy.path=/a/*/b          | checkgate.routes.policy.path must be a plain path
          routes.policy.path=/a/**/b         | checkgate.routes.policy.path must be a plain path
          routes.policy.path=/a%zz           | checkgate.routes.policy.path must be a plain path
          routes.policy.path=/healthz        | the gateway's own
          routes.policy.methods=GET,*        | checkgate.routes.policy.methods must be a list
          routes.policy.methods=GET POST     | checkgate.routes.policy.methods must be a list
          routes.policy.methods=connect      | must not have CONNECT
          routes.other.path=/p%6Flicy/**     | is the same as checkgate.routes.other.path
          routes.other.path=/other           | checkgate.routes.other.validator.urls is not set
          routes.poli-cy.path=/other         | differ only in dashes
          routes.default.path=/other         | checkgate.routes.default needs another name
          routes.Other.path=/other           | checkgate.routes.Other needs another name
          methods=*                          | checkgate.methods would do nothing
          fallback.status=403                | checkgate.fallback.status would do nothing
          """)
  void aMistakeInARouteNamesItsKeyAndCause(String setting, String message) {
    assertThatExceptionOfType(StartupException.class)
        .isThrownBy(() -> read(setting))
        .withMessageContaining(message);
  }

  @Test
  void anEmptyTimeIsInheritedAndAnEmptyHeaderIsOff() {
    RouteProperties route =
        read("sla=2s", "routes.policy.sla=", "priority.header=P", "routes.policy.priority.header=")
            .get(0)
            .properties();
    assertThat(route.sla()).hasSeconds(2);
    assertThat(route.priority().header()).isEmpty();
    assertThatThrownBy(() -> read("validator.timeout=200ms", "routes.policy.sla=100ms"))
        .hasMessageContaining("It is inherited");
  }

  @Test
  void methodsMayBeInAnyLetterCaseAndHaveSpaces() {
    assertThat(read("routes.policy.methods=get, Post ,GET").get(0).methods())
        .hasToString("GET, POST");
  }

  @Test
  void theWarmUpSendsEachMethodAndGrpcWhereItCouldCome() {
    assertThat(WarmUpRequest.forRoute(read("routes.policy.methods=GET,POST").get(0)))
        .extracting(
            request -> request.method() + " " + request.path() + " " + (request.body().length > 0))
        .containsExactly("GET /policy/ false", "POST /policy/ true");
    for (String path : List.of("/**", "/risk.Scorer/**", "/risk.Scorer/Score", "/v1/check")) {
      var route = read("routes.policy.path=" + path, "routes.policy.validator.urls=h2c://p").get(0);
      assertThat(WarmUpRequest.forRoute(route).stream().anyMatch(WarmUpRequest::grpc))
          .as(path)
          .isEqualTo(!path.equals("/v1/check"));
    }
  }
}
