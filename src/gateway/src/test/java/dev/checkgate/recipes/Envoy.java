package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.settings.RouteProperties;
import java.time.Duration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import tools.jackson.databind.JsonNode;

/** Reads a recipe's envoy.yaml. */
final class Envoy {
  /** The settings of ext_authz. */
  final JsonNode filter;

  private final Recipe recipe;

  Envoy(Recipe recipe) {
    this.recipe = recipe;
    filter = settingsOf("envoy.filters.http.ext_authz");
  }

  JsonNode filters() {
    return recipe.yaml("envoy.yaml").findValue("http_filters");
  }

  JsonNode settingsOf(String name) {
    return named(filters(), name).get("typed_config");
  }

  JsonNode cluster(String name) {
    return named(recipe.yaml("envoy.yaml").findValue("clusters"), name);
  }

  RouteProperties gateway() {
    return new Binder(new MapConfigurationPropertySource(recipe.settings()))
        .bindOrCreate("checkgate", RouteProperties.class);
  }

  private static JsonNode named(JsonNode list, String name) {
    return list.valueStream()
        .filter(each -> each.get("name").asString().equals(name))
        .findFirst()
        .orElseThrow();
  }

  void assertFailsClosedAndOutwaitsTheSla() {
    assertThat(Duration.parse("PT" + filter.findValue("timeout").asString()))
        .isGreaterThan(gateway().sla());
    assertThat(filter.get("failure_mode_allow").asBoolean()).isFalse();
  }
}
