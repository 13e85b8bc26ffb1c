package dev.checkgate.core.guard;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.core.limit.Limit.State;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class LimitLogTest {
  private record Held(
      @Override State state,
      @Override int limit,
      @Override double baseline,
      @Override double target)
      implements Limit {}

  private final Logger logger = (Logger) LoggerFactory.getLogger(LimitLog.class);
  private final ListAppender<ILoggingEvent> lines = new ListAppender<>();
  private final LimitLog log = new LimitLog("route default");
  private double now;

  @BeforeEach
  void listen() {
    lines.start();
    logger.addAppender(lines);
  }

  @AfterEach
  void stopListening() {
    logger.detachAppender(lines);
  }

  private List<String> hold(State state, int limit, int seconds) {
    lines.list.clear();
    for (int tick = 0; tick < 10 * seconds; tick++) {
      log.observe(new Held(state, limit, 0.15, 0.167), now += 0.1);
    }
    return lines.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
  }

  @Test
  void onlyLevelsThatLastAreLogged() {
    assertThat(hold(State.DRAINING, 1, 5)).isEmpty();
    assertThat(hold(State.LIMITING, 40, 1)).isEmpty();
    assertThat(hold(State.LIMITING, 165, 60))
        .containsExactly(
            "Overload on route default: limiting calls in flight to 165. Answers take 150 ms unqueued; the aim is 167 ms");
    assertThat(hold(State.PROBING, 90, 5)).isEmpty();
    assertThat(hold(State.LIMITING, 150, 60)).isEmpty();
    assertThat(hold(State.LIMITING, 80, 60)).singleElement().asString().contains(" to 80.");
    assertThat(hold(State.OPEN, 2000, 5))
        .containsExactly("The limit of route default is back at its ceiling of 2000");
  }

  @Test
  void aBriefCutIsNotLoggedAtAll() {
    assertThat(hold(State.LIMITING, 100, 2)).isEmpty();
    assertThat(hold(State.OPEN, 2000, 5)).isEmpty();
  }
}
