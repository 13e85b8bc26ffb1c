package dev.checkgate.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.limit.FixedLimit;
import dev.checkgate.support.Calls;
import dev.checkgate.support.HeldChecker;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Retry-After, on virtual time. */
class PauseTest {
  private final VirtualCalls calls = new VirtualCalls();
  private final HeldChecker validator = new HeldChecker();
  private final Group group = Calls.group(new FixedLimit(10), validator);
  private final Checker stages = Calls.stages(group, false);

  PauseTest() {
    group.setMaxPause(Duration.ofSeconds(60));
  }

  private CompletableFuture<Outcome> ask() {
    return stages.check(calls.call("")).toFuture();
  }

  private static Outcome busy(int status, String retryAfter) {
    Outcome.Answered answer = Calls.status(status);
    answer.response().headers().add("retry-after", retryAfter);
    return answer;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "429|30|30",
        "503|2|2",
        "429|1.5|2",
        "429|99999999999999999999|60",
        "429|Fri, 01 Jan 2100 00:00:00 GMT|60",
        "429|Thu, 01 Jan 1970 00:00:00 GMT|0",
        "429|0|0",
        "429|soon|0",
        "429|-5|0",
        "500|30|0",
        "200|30|0"
      })
  void checksAreRefusedWithTheTimeLeftUntilItIsOver(int status, String retryAfter, int seconds) {
    ask();
    validator.end(0, busy(status, retryAfter));
    for (int left = seconds; left > 0; left--) {
      var refusal = (Outcome.Refused) ask().getNow(null);
      assertThat(refusal.cause()).isEqualTo(Cause.PAUSED);
      assertThat(refusal.responseFor(calls.call("")).headers().get("retry-after"))
          .isEqualTo("" + left);
      assertThat(refusal.allowsStandIn(calls.call(""))).isFalse();
      calls.advance(1000);
    }
    ask();
    assertThat(validator.calls).hasSize(2);
  }

  @Test
  void aLaterAnswerDoesNotShortenItAndAReloadDoes() {
    ask();
    ask();
    validator.end(0, busy(429, "30"));
    validator.end(1, busy(429, "1"));
    calls.advance(5000);
    assertThat(ask()).isDone();
    group.setMaxPause(Duration.ofSeconds(5));
    assertThat(ask()).isNotDone();
  }

  @Test
  void itIsOffByDefault() {
    Checker plain = Calls.stages(Calls.group(new FixedLimit(10), validator), false);
    plain.check(calls.call("")).subscribe();
    validator.end(0, busy(429, "30"));
    assertThat(plain.check(calls.call("")).toFuture()).isNotDone();
  }

  @ParameterizedTest
  @CsvSource({"429, 0", "503, 2"})
  void anotherValidatorTakesTheChecksButNotAnotherAddressWithTheSameQuota(
      int status, int atSameUrl) {
    var url = new Member.Shared("http://vendor/");
    var first = new Member(url, "192.0.2.1", validator);
    group.setMembers(List.of(first));
    ask();
    validator.end(0, busy(status, "30"));
    var second = new Member(url, "192.0.2.2", validator);
    var other = new Member("http://other/", "", validator);
    group.setMembers(List.of(first, second, other));
    for (int i = 0; i < 4; i++) {
      ask();
    }
    assertThat(List.of(first.outstanding(), second.outstanding(), other.outstanding()))
        .containsExactly(0, atSameUrl, 4 - atSameUrl);
  }
}
