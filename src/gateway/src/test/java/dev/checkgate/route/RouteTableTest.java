package dev.checkgate.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.support.Calls;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

class RouteTableTest {
  private static final RouteTable TABLE =
      table(List.of("/**", "/check", "/policy/**", "/policy/admin/**", "/policy/ping"));

  private static RouteTable table(Collection<String> paths) {
    return new RouteTable(
        paths.stream()
            .map(
                path ->
                    new Route(
                        path,
                        RoutePath.parse(path),
                        Methods.ANY,
                        Calls.SLA,
                        Calls.TIMEOUT,
                        1,
                        new MemoryBudget(1)::open,
                        new Classifier(null, Map.of(), Map.of(), null),
                        FixedHeaders.NONE,
                        call -> Mono.empty()))
            .toList());
  }

  @ParameterizedTest
  @CsvSource({
    "/check, /check, ''",
    "/check/, /**, /check/",
    "/, /**, /",
    "/policy, /policy/**, ''",
    "/policy/, /policy/**, /",
    "/policyx/a, /**, /policyx/a",
    "/policy/ping, /policy/ping, ''",
    "/policy/ping/x, /policy/**, /ping/x",
    "/policy/admin/a%2Fb//c, /policy/admin/**, /a%2Fb//c",
    "/p%6Flicy/%61dmin/%61, /policy/admin/**, /%61",
    "/policy%2Fadmin/x, /**, /policy%2Fadmin/x",
    "/healthz/x, /**, /healthz/x"
  })
  void theLongestMatchWinsAndTheRestStaysAsWritten(String path, String route, String subpath) {
    var match = TABLE.find(path);
    assertThat(List.of(match.value().name(), match.subpath())).containsExactly(route, subpath);
  }

  @Test
  void healthzIsNoRoutesPath() {
    assertThat(TABLE.find("/healthz")).isNull();
  }

  @Test
  void itAgreesWithSpringsPatternsOnRandomTables() {
    var random = new Random(13);
    for (int round = 0; round < 300; round++) {
      Set<String> patterns = new HashSet<>();
      for (int i = random.nextInt(8); i >= 0; i--) {
        patterns.add(random.nextBoolean() ? path(random, 0) + "/**" : path(random, 1));
      }
      String path = path(random, 1);
      Optional<String> expected =
          patterns.stream()
              .map(PathPatternParser.defaultInstance::parse)
              .filter(pattern -> pattern.matches(PathContainer.parsePath(path)))
              .min(PathPattern.SPECIFICITY_COMPARATOR)
              .map(PathPattern::getPatternString);
      assertThat(Optional.ofNullable(table(patterns).find(path)).map(match -> match.value().name()))
          .as("%s in %s", path, patterns)
          .isEqualTo(expected);
    }
  }

  private static String path(Random random, int leastSegments) {
    return random
        .ints(random.nextInt(leastSegments, 4), 0, 2)
        .mapToObj(i -> i == 0 ? "/a" : "/ab")
        .collect(Collectors.joining());
  }
}
