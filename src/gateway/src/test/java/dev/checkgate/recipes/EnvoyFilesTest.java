package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What both envoy.yaml files must say. Envoy itself is not run. */
class EnvoyFilesTest {
  @ParameterizedTest
  @ValueSource(strings = {"envoy-http", "envoy-grpc"})
  void theVisitorsUserIsRemovedBeforeTheCheck(String name) {
    var envoy = new Envoy(new Recipe(name));
    assertThat(envoy.filters().valueStream().map(filter -> filter.get("name").asString()))
        .containsExactly(
            "envoy.filters.http.header_mutation",
            "envoy.filters.http.ext_authz",
            "envoy.filters.http.router");
    var mutations =
        envoy.settingsOf("envoy.filters.http.header_mutation").at("/mutations/request_mutations");
    assertThat(mutations.findValuesAsString("remove")).containsExactly("x-user", "x_user");
  }

  @ParameterizedTest
  @ValueSource(strings = {"envoy-http", "envoy-grpc"})
  void theClustersTakeHostNames(String name) {
    var envoy = new Envoy(new Recipe(name));
    for (String cluster : List.of("checkgate", "app")) {
      assertThat(envoy.cluster(cluster).path("type").asString()).isEqualTo("STRICT_DNS");
      assertThat(envoy.cluster(cluster).path("dns_lookup_family").asString())
          .isEqualTo("V4_PREFERRED");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"envoy-http", "envoy-grpc"})
  void theGatewayIsFullBeforeACircuitBreakerTrips(String name) {
    var envoy = new Envoy(new Recipe(name));
    var thresholds = envoy.cluster("checkgate").at("/circuit_breakers/thresholds/0");
    for (String limit : List.of("max_connections", "max_pending_requests", "max_requests")) {
      assertThat(thresholds.path(limit).asInt(1024))
          .as(limit)
          .isGreaterThan(envoy.gateway().bulkhead().maxConcurrent());
    }
  }
}
