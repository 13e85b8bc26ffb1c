package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Calls;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.test.scheduler.VirtualTimeScheduler;

class ConnectionRulesTest {
  private static final long SECOND = 1_000_000_000L;

  private long now;
  private final ConnectionHistory connection = new ConnectionHistory(0);
  private final ConnectionRules rules = rules(Duration.ofHours(1));

  private ConnectionRules rules(Duration idle) {
    var options =
        new WebClientTransport.Options(10, Calls.TIMEOUT, idle, Duration.ofHours(1), 1024, null);
    return new ConnectionRules("v", () -> options, 2, () -> now);
  }

  private boolean retiredAfter(ConnectionHistory history, boolean failure) {
    history.began();
    history.ended(failure, now);
    return rules.retires(history, false, now);
  }

  @ParameterizedTest
  @CsvSource({"0, 0, 250", "50, 50, 240", "60, 60, 230", "200, 60, 90"})
  void aQueueForConnectionsCountsAgainstTheValidator(int waited, int excused, int left) {
    for (int millis : new int[] {90, 30, 200}) {
      rules.noteSetUp(MILLISECONDS.toNanos(millis));
    }
    var clock = VirtualTimeScheduler.create();
    var attempt = Calls.attempt(Calls.call(clock));
    clock.advanceTimeBy(Duration.ofMillis(waited));
    attempt.noteWritten(rules.excusedWaitNanos());
    assertThat(attempt.sentAt()).isEqualTo(MILLISECONDS.toNanos(excused));
    assertThat(attempt.remaining()).isEqualTo(MILLISECONDS.toNanos(left));
  }

  @Test
  void oneThatStillAnswersLastsForAHundredResets() {
    for (connection.resets = 1; connection.resets < 100; connection.resets++) {
      now += SECOND;
      assertThat(retiredAfter(connection, true)).isFalse();
      assertThat(retiredAfter(connection, false)).isFalse();
    }
    assertThat(retiredAfter(connection, true)).isTrue();
  }

  @Test
  void oneThatKeepsFailingIsReplacedButOnlyTenASecond() {
    int replaced = 0;
    var failing = new ConnectionHistory(0);
    for (; now < 5 * SECOND; now += SECOND / 2000) {
      if (retiredAfter(failing, true)) {
        assertThat(failing.calls).isGreaterThanOrEqualTo(3);
        failing = new ConnectionHistory(now);
        replaced++;
      }
    }
    assertThat(replaced).isEqualTo(50);
  }

  @Test
  void withAnIdleTimeoutOfZeroNoneIsReusedWhateverTheValidatorSays() {
    ConnectionRules never = rules(Duration.ZERO);
    never
        .idle()
        .noteAnswer(
            new DefaultHttpHeaders()
                .add("connection", "keep-alive")
                .add("keep-alive", "timeout=60"));
    connection.began();
    assertThat(never.retires(connection, true, 0)).isTrue();
    assertThat(never.retires(connection, false, 0)).isTrue();
  }

  private void dropConnections(int count, long sinceReset) {
    for (int i = 0; i < count; i++) {
      rules.noteDroppedAfterReset(now - sinceReset);
      now += SECOND / 1000;
    }
  }

  @Test
  void aCrashNowAndThenOrALateCloseLeavesResetsOn() {
    for (int crash = 0; crash < 10; crash++) {
      now += 3600 * SECOND;
      dropConnections(32, 0);
      for (int close = 0; close < 5; close++) {
        now += 2 * SECOND;
        dropConnections(1, SECOND);
      }
      assertThat(rules.allowsResets()).isTrue();
    }
  }

  @Test
  void resetsStopForAWhileIfConnectionsKeepEndingRightAfterOne() {
    for (int drop = 0; drop < 3; drop++) {
      assertThat(rules.allowsResets()).isTrue();
      now += SECOND;
      dropConnections(1, SECOND / 1000);
    }
    now += 599 * SECOND;
    assertThat(rules.allowsResets()).isFalse();
    now += SECOND;
    assertThat(rules.allowsResets()).isTrue();
  }
}
