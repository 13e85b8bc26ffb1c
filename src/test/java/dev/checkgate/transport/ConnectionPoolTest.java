package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Calls;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.client.reactive.ClientHttpRequest;
import reactor.test.scheduler.VirtualTimeScheduler;

/** The pool on virtual time, with connections that answer after a time of their own. */
class ConnectionPoolTest {
  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();

  private final Random random = new Random(1);
  private final Set<Connection> open = new HashSet<>();
  private int opened;
  private int quickCalls;

  /** One in ten leads to an instance that answers at once. */
  private final class Model implements Connection {
    private final ConnectionPool pool;
    private final ConnectionHistory history = new ConnectionHistory(clock.now(NANOSECONDS));
    private final boolean quick = opened++ % 10 == 3;

    Model(ConnectionPool pool) {
      this.pool = pool;
      open.add(this);
    }

    @Override
    public void write(ClientExchange exchange, FullHttpRequest request) {
      quickCalls += quick ? 1 : 0;
      Runnable answer =
          () -> {
            exchange.onHead(quick ? 404 : 200, EmptyHttpHeaders.INSTANCE);
            pool.answered(this, exchange);
            exchange.onEnd();
          };
      clock.schedule(answer, quick ? 1 : random.nextInt(100, 200), MILLISECONDS);
    }

    @Override
    public ConnectionHistory history() {
      return history;
    }

    @Override
    public boolean isMultiplexed() {
      return false;
    }

    @Override
    public boolean isUsable() {
      return true;
    }

    @Override
    public boolean hasRoom() {
      return true;
    }

    @Override
    public void abandon(ClientExchange exchange) {
      throw new AssertionError();
    }

    @Override
    public void close() {
      open.remove(this);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 1000, 5000})
  void aConnectionThatAnswersAtOnceGetsNoMoreThanItsShare(int perSecond) {
    Duration minute = Duration.ofMinutes(1);
    var options =
        new WebClientTransport.Options(
            2000, Calls.TIMEOUT, Duration.ofSeconds(1), minute, 1024, null);
    var rules = new ConnectionRules("v", () -> options, 1, () -> clock.now(NANOSECONDS));
    var pool =
        new ConnectionPool(
            to -> clock.schedule(() -> to.opened(new Model(to), 1), 100, MICROSECONDS),
            rules,
            clock,
            false);
    int checks = 20 * perSecond;
    for (int i = 0; i < checks; i++) {
      pool.connect(
              org.springframework.http.HttpMethod.POST,
              URI.create("http://v/"),
              ClientHttpRequest::setComplete)
          .subscribe();
      clock.advanceTimeBy(Duration.ofNanos((long) (1e9 * random.nextExponential() / perSecond)));
    }
    assertThat((double) quickCalls / checks).isPositive().isLessThan(0.12);
    assertThat(open.size())
        .as("connections, of %d in flight", perSecond * 15 / 100)
        .isLessThan(perSecond * 2 / 5);
  }
}
