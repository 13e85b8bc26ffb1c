package dev.checkgate.spring;

import static dev.checkgate.spring.Fixtures.guards;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.core.call.Protection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import reactor.core.publisher.Flux;

class SettingsTest {
  private static Guards withVariables(Map<String, Object> variables) {
    var environment = new StandardEnvironment();
    String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    environment
        .getPropertySources()
        .replace(name, new SystemEnvironmentPropertySource(name, variables));
    return new Guards(GuardsProperties.read(environment));
  }

  private static Duration ms(long millis) {
    return Duration.ofMillis(millis);
  }

  @Test
  void theDefaultsAreTheGatewaysAndFollowTheSla() {
    Guards guards = guards("sla=1200");
    assertThat(guards.get("other").protection().settings())
        .isEqualTo(new Protection.Settings(ms(300), ms(250), 2000, ms(50), true, 10_000, 1000));
    assertThat(guards.get("g").protection().settings())
        .isEqualTo(new Protection.Settings(ms(1200), ms(1000), 2000, ms(200), true, 10_000, 1000));
  }

  @Test
  void aNameMatchesInAnyOfBootsSpellings() {
    Guards guards =
        withVariables(
            Map.of(
                "CHECKGATE_GUARDS_FRAUDAPI_BULKHEAD_MAX_WAIT",
                "7ms",
                "CHECKGATE_GUARDS_FRAUDAPI_TIMEOUT",
                "",
                "CHECKGATE_PORT",
                "tcp://10.0.0.1:9000"));
    assertThat(guards.get("fraud-api").protection().settings().maxWait()).isEqualTo(ms(7));
    assertThat(guards.get("fraudApi").protection().settings().maxWait()).isEqualTo(ms(7));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "checkgate.guards.g.slaa",
        "checkgate.guards.g.bulkhead.max",
        "checkgate.guards.g.bulkhead.max.wait",
        "checkgate.guard.g.sla",
        "checkgate.sla",
        "checkgate.guards.sla",
        "checkgate.guards.g.bulkhead"
      })
  void aMistypedKeyIsNamed(String key) {
    var environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .addFirst(new SimpleCommandLinePropertySource("--" + key + "=1s"));
    assertThatThrownBy(() -> GuardsProperties.read(environment)).hasMessageContaining(key);
  }

  @Test
  void soIsAMistypedVariable() {
    assertThatThrownBy(() -> withVariables(Map.of("CHECKGATE_GUARDS_FRAUD_SLAA", "1s")))
        .hasMessageContaining("checkgate.guards.fraud.slaa");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sla=10ms",
        "sla=2h",
        "timeout=1s",
        "timeout=0",
        "bulkhead.max-wait=300ms",
        "bulkhead.max-wait=-1",
        "bulkhead.max-concurrent=0",
        "rate-limit.per-second=0",
        "rate-limit.burst=0",
        "priority.header=X-A,X-B"
      })
  void aValueOutOfRangeIsNamed(String setting) {
    String key = setting.replaceAll("=.*", "").replaceAll(".*\\.", "");
    assertThatThrownBy(() -> guards(setting))
        .hasMessageContaining("checkgate.guards.g")
        .rootCause()
        .hasMessageContaining(key + " must be");
  }

  @Test
  void guardsAreSharedByNameAndBoundedInNumber() {
    Guards guards = guards();
    assertThat(guards.get("0")).isSameAs(guards.get("0"));
    assertThatThrownBy(() -> guards.get(" ")).isInstanceOf(IllegalArgumentException.class);
    Flux.range(0, Guards.MOST).subscribe(number -> guards.get("" + number));
    assertThatThrownBy(() -> guards.get("one more")).hasMessageContaining("1000 guards");
  }

  @Test
  void anIdeFindsTheSettings() {
    assertThat(
            Path.of(
                Guards.class.getProtectionDomain().getCodeSource().getLocation().getPath(),
                "META-INF/spring-configuration-metadata.json"))
        .content()
        .contains("checkgate.guards", GuardProperties.class.getName());
  }
}
