package dev.checkgate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.TestSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class SettingsTest {
  private static Settings read(String key, String value) {
    Map<String, Object> properties =
        new HashMap<>(Map.of("checkgate.validator.urls", "http://v/x"));
    properties.put(key, value);
    return TestSettings.of(properties);
  }

  @ParameterizedTest
  @CsvSource({
    "checkgate.validator.retries",
    "checkgate.secret",
    "checkgate.rate-limit.per-minute",
    "checkgate.tls.enabled"
  })
  void aKeyThatIsLikeNoneGetsNoGuess(String key) {
    assertThatExceptionOfType(StartupException.class)
        .isThrownBy(() -> read(key, "1"))
        .withMessage(key + " is not a setting.");
  }

  @Test
  void aNamedRouteNeedsAPath() {
    assertThatExceptionOfType(StartupException.class)
        .isThrownBy(() -> read("checkgate.routes.b.validator.urls", "http://b/"))
        .withMessageContaining("checkgate.routes.b.path is not set");
  }

  @Test
  void defaultsAreTheContracts() {
    Settings setup = read("unrelated.key", "1");
    RouteProperties settings = setup.routes().get(0).properties();
    assertThat(settings.sla()).hasMillis(300);
    assertThat(settings.timeout()).hasMillis(250);
    assertThat(settings.bulkhead().maxConcurrent()).isEqualTo(2000);
    assertThat(settings.bulkhead().adaptive()).isTrue();
    assertThat(settings.maxWait()).hasMillis(50);
    assertThat(settings.rateLimit().perSecond()).isEqualTo("10000");
    assertThat(settings.maxBodyBytes()).isEqualTo(1 << 20);
    assertThat(settings.fallback().body()).isNull();
    assertThat(setup.ports().traffic()).isEqualTo(new InetSocketAddress(9000));
    assertThat(setup.ports().management())
        .isEqualTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), 9001));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          checkgate.bulkhead.max-concurent  | 5                 | Did you mean checkgate.bulkhead.max-concurrent?
          checkgate.bulkhed.max-wait        | 5                 | Did you mean checkgate.bulkhead.max-wait?
          checkgate.validator.url           | http://v          | Did you mean checkgate.validator.urls?
          checkgate.validator               | http://v          | is not a setting
          checkgate.fallback.body.verdict   | review            | single quotes
          checkgate.validator.timeout       | 2s                | is above checkgate.sla (300ms)
          checkgate.validator.timeout       | soon              | must be a time such as 250ms
          checkgate.sla                     | 5ms               | must be from 11ms
          checkgate.bulkhead.max-wait       | 300ms             | uses up checkgate.sla
          checkgate.bulkhead.max-concurrent | 0                 | must be from 1
          checkgate.bulkhead.max-concurrent | 2,000             | must be a whole number
          checkgate.rate-limit.per-second   | -1                | must be from 0.001
          checkgate.rate-limit.per-second   | 10.000            | could mean thousands
          checkgate.rate-limit.per-second   | 0,5               | must be a number such as 0.1
          checkgate.validator.proxy         | proxy:3128        | must be http://[user:password@]host:port
          checkgate.validator.proxy         | http://u:secret%@p | Write it as %25
          checkgate.validator.max-pause     | 2d                | must be from 0ms to 24h
          checkgate.backup.urls             | 127.0.0.1:80/x    | checkgate.backup.urls entry 1 has no scheme
          checkgate.backup.proxy            | http://secret     | needs checkgate.backup.urls
          checkgate.backup.timeout          | 2s                | is above checkgate.sla
          checkgate.fallback.body           | {"a":{"b":1}      | starts like JSON, but is malformed
          checkgate.fallback.body           | {"a":1}}          | starts like JSON, but is malformed
          checkgate.max-body                | 1GB               | this heap allows
          checkgate.response                | wrapped           | passthrough or envelope
          checkgate.path                    | check             | starts with a slash
          checkgate.fallback.status         | 200               | needs checkgate.fallback.body
          checkgate.validator.urls          | validator:8080    | has no scheme. Put http:// before it
          checkgate.validator.urls          | http://u:secret@v | holds a user name
          checkgate.validator.urls          | http://v:99999    | malformed host or port
          checkgate.validator.urls          | http://v,http://v | entry 2 repeats
          checkgate.validator.headers.host  | secret            | the gateway sets itself
          checkgate.validator.headers.key   | ''                | is empty
          checkgate.validator.headers.key   | secret ${UNSET}   | that is not there
          checkgate.validator.headers.key   | secreté           | one line of ASCII
          checkgate.validator.headers       | Key: secret       | checkgate.validator.headers
          validator.headers.key             | secret            | is not a setting
          management.tracing.sampling.probability | 10          | from 0 to 1
          management.tracing.sampling.probability | 10%         | a number such as 0.1
          management.opentelemetry.tracing.export.otlp.endpoint | secret:4318 | must be a URL
          checkgate.validator.ssl-bundle    | ours              | no validator URL is https
          server.ssl.bundle                 | missing           | 'missing'
          server.port                       | http              | is not host:port
          checkgate.fallback.body           | {}                | checkgate.fallback.status is required
          checkgate.rate-limit.burst        | 0                 | must be from 1
          server.compression.enabled        | true              | The gateway reads only server.port
          server.ssl.key-store              | keys.jks          | server.ssl.bundle
          management.server.base-path       | /manage           | is not a setting
          sla                               | 1s                | Did you mean checkgate.sla?
          validator.timeout                 | 1s                | Did you mean checkgate.validator.timeout?
          server.netty.idle-timeout         | 0                 | must be above zero
          LISTEN_ADDR                       | 9000                           | is not host:port or :port
          """)
  void aMistakeNamesItsKeyAndCause(String key, String value, String cause) {
    assertThatExceptionOfType(StartupException.class)
        .isThrownBy(() -> read(key, value))
        .withMessageContaining(key)
        .withMessageContaining(cause)
        .withMessageNotContaining("secret");
  }

  @ParameterizedTest
  @CsvSource({"5s, 4166, 833", "30ms, 25, 5", "1.5s, 1250, 250", "'0.6 s ', 500, 100"})
  void theTimeoutAndTheWaitFollowTheSla(String sla, int timeout, int wait) {
    RouteProperties read = read("checkgate.sla", sla).routes().get(0).properties();
    assertThat(List.of(read.timeout().toMillis(), read.maxWait().toMillis()))
        .containsExactly((long) timeout, (long) wait);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "7, 7", "30, 20", "500, 50", "10005, 1001"})
  void theBurstIsATenthOfASecondButAtLeastTwentyChecks(String perSecond, int burst) {
    assertThat(
            read("checkgate.rate-limit.per-second", perSecond)
                .routes()
                .get(0)
                .properties()
                .rateLimit()
                .burstOrDefault())
        .isEqualTo(burst);
  }

  @Test
  void springsOwnKeysPlaceTheTrafficPortUnlessListenAddrContradictsThem() {
    Map<String, String> variables =
        new HashMap<>(
            Map.of(
                "CHECKGATE_VALIDATOR_URLS",
                "http://v/",
                "SERVER_PORT",
                "8080",
                "SERVER_ADDRESS",
                "127.0.0.1",
                "SERVER_SOFTWARE",
                "other"));
    assertThat(TestSettings.ofVariables(variables).ports().traffic())
        .isEqualTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), 8080));
    variables.put("LISTEN_ADDR", "127.0.0.1:8081");
    assertThatThrownBy(() -> TestSettings.ofVariables(variables))
        .hasMessageContaining("server.port contradicts LISTEN_ADDR");
    variables.put("SERVER_PORT", "tcp://192.0.2.1:80");
    assertThat(TestSettings.ofVariables(variables).ports().traffic().getPort()).isEqualTo(8081);
    variables.put("LISTEN_ADDR", ":8081");
    assertThatThrownBy(() -> TestSettings.ofVariables(variables))
        .hasMessageContaining("server.address contradicts LISTEN_ADDR");
  }

  @Test
  void aKeyStoreInAVariableNeverLeavesThePortInPlainText() {
    assertThatThrownBy(
            () ->
                TestSettings.ofVariables(
                    Map.of(
                        "CHECKGATE_VALIDATOR_URLS",
                        "http://v/",
                        "SERVER_SSL_KEYSTORE",
                        "keys.jks")))
        .hasMessageContaining("server.ssl.bundle is not set");
  }

  @Test
  void anIdeKnowsAndExplainsEverySetting() throws Exception {
    var metadata =
        JsonMapper.shared()
            .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
    assertThat(
            metadata
                .get("properties")
                .valueStream()
                .filter(property -> property.has("description"))
                .map(property -> property.get("name").asString()))
        .containsExactlyInAnyOrderElementsOf(
            UnknownKeys.known().stream().filter(key -> key.startsWith("checkgate.")).toList());
  }

  @Test
  void keysMayBeSpelledInAnyOfSpringsWays() {
    assertThat(
            read("checkgate.bulkhead.maxConcurrent", "7")
                .routes()
                .get(0)
                .properties()
                .bulkhead()
                .maxConcurrent())
        .isEqualTo(7);
    assertThat(read("checkgate.max_body", "2KB").routes().get(0).properties().maxBodyBytes())
        .isEqualTo(2048);
    assertThat(read("checkgate.sla", "400").routes().get(0).properties().sla()).hasMillis(400);
    assertThat(
            read("checkgate.validator.urls", " h2c://a_b/x , HTTP://[::1]:1 ")
                .routes()
                .get(0)
                .properties()
                .validator()
                .urls())
        .hasSize(2);
  }

  @Test
  void variablesAreReadAndKubernetesOwnAreLeftAlone() {
    RouteProperties settings =
        TestSettings.ofVariables(
                Map.of(
                    "CHECKGATE_VALIDATOR_URLS_0", "http://a/",
                    "CHECKGATE_RATE_LIMIT_PER_SECOND", "5",
                    "CHECKGATE_BULKHEAD_MAXCONCURRENT", "6",
                    "CHECKGATE_PORT", "tcp://192.0.2.1:9000",
                    "CHECKGATE_PORT_9000_TCP_ADDR", "192.0.2.1",
                    "CHECKGATE_SERVICE_HOST", "192.0.2.1",
                    "CHECKGATE_REDIS_PORT", "tcp://192.0.2.2:6379",
                    "CHECKGATE_REDIS_SERVICE_PORT", "6379"))
            .routes()
            .get(0)
            .properties();
    assertThat(settings.validator().urls()).containsExactly("http://a/");
    assertThat(settings.rateLimit().perSecond()).isEqualTo("5");
    assertThat(settings.bulkhead().maxConcurrent()).isEqualTo(6);
  }

  @Test
  void aVariableGivesAHeaderThatNoOtherRouteInherits() {
    var routes =
        TestSettings.ofVariables(
                Map.of(
                    "CHECKGATE_VALIDATOR_URLS", "http://a/",
                    "CHECKGATE_VALIDATOR_HEADERS_X_API_KEY", "k, v\n",
                    "CHECKGATE_ROUTES_B_PATH", "/b",
                    "CHECKGATE_ROUTES_B_VALIDATOR_URLS", "http://b/"))
            .routes();
    assertThat(routes)
        .map(route -> route.properties().validator().headers())
        .containsExactly(Map.of("x-api-key", "k, v"), Map.of());
  }

  @Test
  void aVariableThatSpringWouldPassOverIsRefused() {
    assertThatExceptionOfType(StartupException.class)
        .isThrownBy(() -> TestSettings.ofVariables(Map.of("CHECKGATE_RATE_LIMIT_PERSECOND", "5")))
        .withMessageContaining("Did you mean CHECKGATE_RATE_LIMIT_PER_SECOND?");
  }

  @Test
  void everySettingIsDocumented() throws Exception {
    assertThat(Files.readString(Path.of("docs/settings.md")))
        .contains(
            UnknownKeys.known().stream()
                .map(key -> key.replaceFirst("backup\\..*", "backup.*"))
                .toList());
  }
}
