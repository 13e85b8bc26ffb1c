package dev.checkgate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.metrics.Result;
import java.time.Duration;
import java.util.Arrays;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.StandardEnvironment;

final class Fixtures {
  private Fixtures() {}

  /** Guards whose settings for the name "g" are these, as in {@code sla=1s}. */
  static Guards guards(String... settings) {
    var environment = new StandardEnvironment();
    String[] flags =
        Arrays.stream(settings).map(each -> "--checkgate.guards.g." + each).toArray(String[]::new);
    environment.getPropertySources().addFirst(new SimpleCommandLinePropertySource(flags));
    return new Guards(GuardsProperties.read(environment));
  }

  static Guard guard(String... settings) {
    return guards(settings).get("g");
  }

  static int inFlight(Guard guard) {
    return guard.protection().permits().inFlight();
  }

  static long count(Guard guard, Result.Kind kind) {
    return Result.ALL.stream()
        .filter(each -> each.kind() == kind)
        .mapToLong(guard.protection().counts()::of)
        .sum();
  }

  static long counted(Guard guard) {
    return Result.ALL.stream().mapToLong(guard.protection().counts()::of).sum();
  }

  static void awaitIdle(Guard guard) {
    await().pollInterval(Duration.ofMillis(5)).until(() -> inFlight(guard) == 0);
  }

  static void assertRefused(Throwable error, Cause cause) {
    assertThat(error)
        .isInstanceOfSatisfying(
            RefusedException.class, refusal -> assertThat(refusal.why()).isEqualTo(cause));
  }
}
