package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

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
}
