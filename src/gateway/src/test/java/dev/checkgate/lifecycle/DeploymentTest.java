package dev.checkgate.lifecycle;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.settings.Settings;
import dev.checkgate.support.Deployment;
import dev.checkgate.support.TestSettings;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.convert.DurationStyle;
import tools.jackson.databind.JsonNode;

/** Holds the Compose file and the Kubernetes manifest to the gateway's settings and defaults. */
class DeploymentTest {
  private final JsonNode services = Deployment.services();
  private final JsonNode pod = Deployment.yaml("kubernetes.yaml").at("/spec/template/spec");
  private final JsonNode container = pod.at("/containers/0");
  private final Settings inCompose = read(Deployment.environment(services.get("gateway-1")));
  private final Settings inKubernetes =
      read(
          container
              .get("env")
              .valueStream()
              .collect(
                  toMap(
                      entry -> entry.get("name").asString(),
                      entry -> entry.path("value").asString(""))));

  @Test
  void theQuotaKnowsTheFleetsSize() {
    assertThat(services.propertyNames())
        .filteredOn(name -> name.startsWith("gateway-"))
        .hasSize(inCompose.routes().get(0).properties().rateLimit().instances());
  }

  @Test
  void theJvmCountsThePodsCoresAndNotTheNodes() {
    assertThat(container.at("/env/1/name").asString()).isEqualTo("CPUS");
    assertThat(container.at("/env/1/valueFrom/resourceFieldRef/resource").asString())
        .isEqualTo("requests.cpu");
    assertThat(container.at("/env/2/value").asString())
        .contains("-Xmx", "-XX:ActiveProcessorCount=$(CPUS)");
  }

  @Test
  void publishedPortsBindToLoopback() {
    assertThat(services.valueStream().flatMap(service -> service.path("ports").valueStream()))
        .isNotEmpty()
        .allMatch(port -> port.asString().startsWith("127.0.0.1:"));
  }

  @Test
  void theGracePeriodsOutlastTheDrainAndTheLongestExchange() {
    assertThat(Duration.ofSeconds(pod.get("terminationGracePeriodSeconds").asInt()))
        .isGreaterThan(longestStop(inKubernetes));
    assertThat(DurationStyle.detectAndParse(services.at("/gateway-1/stop_grace_period").asString()))
        .isGreaterThan(longestStop(inCompose));
  }

  @Test
  void theProbesOutlastTheWarmUpAndNoticeTheDrain() {
    assertThat(patienceOf("startupProbe"))
        .isGreaterThan(inKubernetes.properties().warmUp().multipliedBy(2));
    assertThat(patienceOf("readinessProbe")).isLessThan(inKubernetes.properties().drain());
  }

  private static Duration longestStop(Settings settings) {
    return settings.properties().drain().plus(settings.longestExchange());
  }

  private Duration patienceOf(String name) {
    JsonNode probe = container.get(name);
    return Duration.ofSeconds(
        probe.get("periodSeconds").asLong() * probe.get("failureThreshold").asLong());
  }

  private static Settings read(Map<String, String> variables) {
    return TestSettings.ofVariables(variables);
  }
}
