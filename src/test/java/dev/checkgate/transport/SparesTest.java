package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.Calls;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.client.reactive.ClientHttpRequest;
import reactor.test.scheduler.VirtualTimeScheduler;

/**
 * A pool on virtual time, before an HTTP/1.1 validator that is far away and closes idle callers.
 */
class SparesTest {
  private static final int ONE_WAY_MILLIS = 20;
  private static final int SET_UP_MILLIS = 4 * ONE_WAY_MILLIS;

  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private final Random random = new Random(1);
  private final Set<Connection> open = new HashSet<>();
  private Duration configured;
  private int connectMillis = 2 * ONE_WAY_MILLIS;
  private double firstRequestSeconds = 3600;
  private double keepAliveSeconds = 3600;
  private boolean closesEach;
  private final io.netty.handler.codec.http.HttpHeaders answerHeaders = new DefaultHttpHeaders();
  private int opened;
  private int waited;
  private int crossed;
  private long sentAt;
  private long longestRest;
  private ConnectionPool pool;

  private final class Model implements Connection {
    private final ConnectionHistory history = new ConnectionHistory(now());
    private long closesAt = now() + (long) (1e9 * firstRequestSeconds);

    @Override
    public void write(ClientExchange exchange, FullHttpRequest request) {
      waited += now() > sentAt || history.openedAt == now() ? 1 : 0;
      crossed += now() + ONE_WAY_MILLIS * 1_000_000L >= closesAt ? 1 : 0;
      closesAt = Long.MAX_VALUE / 2;
      longestRest = Math.max(longestRest, history.restedNanos);
      Runnable answer =
          () -> {
            closesAt = closesEach ? Long.MIN_VALUE / 2 : now() + (long) (1e9 * keepAliveSeconds);
            pool.rules().idle().noteAnswer(answerHeaders);
            exchange.onHead(200, EmptyHttpHeaders.INSTANCE);
            pool.answered(this, exchange);
            exchange.onEnd();
          };
      clock.schedule(answer, random.nextInt(100, 200), MILLISECONDS);
    }

    @Override
    public boolean isUsable() {
      return open.contains(this) && now() < closesAt + ONE_WAY_MILLIS * 1_000_000L;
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

  private long now() {
    return clock.now(NANOSECONDS);
  }

  private void start() {
    var options =
        new WebClientTransport.Options(
            2000, Calls.TIMEOUT, configured, WebClientTransport.Options.MAX_LIFE, 1024, null);

    var rules = new ConnectionRules("v", () -> options, 1, this::now);
    Runnable connected =
        () -> {
          var connection = new Model();
          opened++;
          open.add(connection);
          rules.idle().noteConnected(connectMillis * 1_000_000L);
          pool.opened(connection, 1);
        };
    pool =
        new ConnectionPool(
            to -> clock.schedule(connected, SET_UP_MILLIS, MILLISECONDS), rules, clock, false);
    // Enough for it to know the distance.
    for (int i = 0; i < 3; i++) {
      send(1, 3);
    }
    waited = 0;
  }

  /** Sends so many checks at once, and then nothing for a while. */
  private void send(int checks, double thenQuietSeconds) {
    sentAt = now();
    for (int i = 0; i < checks; i++) {
      pool.connect(
              org.springframework.http.HttpMethod.POST,
              URI.create("http://v/"),
              ClientHttpRequest::setComplete)
          .subscribe();
    }
    clock.advanceTimeBy(Duration.ofNanos((long) (1e9 * thenQuietSeconds)));
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "5, 5", "3, 75", "60, 2", "3600, 3600"})
  void rareChecksNeitherWaitForAConnectionNorCrossItsClose(double first, double keepAlive) {
    firstRequestSeconds = first;
    keepAliveSeconds = keepAlive;
    start();
    for (int i = 0; i < 1000; i++) {
      send(1, 0.3 + Math.exp(random.nextDouble(-2, 3.5)));
    }
    assertThat(crossed).isZero();
    assertThat(waited).isZero();
  }

  @Test
  void anAnnouncedKeepAliveIsNotTakenForTheWaitForAFirstRequest() {
    answerHeaders.add("connection", "keep-alive").add("keep-alive", "timeout=60");
    keepAliveSeconds = 60;
    firstRequestSeconds = 4;
    start();
    for (int i = 0; i < 2000; i++) {
      send(1, random.nextDouble(50, 70));
    }
    assertThat(crossed).isZero();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 2, 10})
  void aValidatorThatClosesSoonIsNotCalledForEver(double seconds) {
    start();
    firstRequestSeconds = seconds;
    keepAliveSeconds = seconds;
    send(300, 1);
    opened = 0;
    send(0, 3600);
    assertThat(opened).isLessThanOrEqualTo(400);
    assertThat(open).isEmpty();
  }

  @Test
  void laterBurstsFindTheirConnectionsWhichAreSeldomReplaced() {
    keepAliveSeconds = 30;
    start();
    send(300, 3);
    send(300, 3);
    waited = 0;
    opened = 0;
    for (int burst = 0; burst < 20; burst++) {
      send(280, 3);
    }
    assertThat(waited).isZero();
    assertThat(opened).as("connections in a minute").isLessThan(3 * 300);
  }

  @Test
  void aQuietPoolShrinksAndARetiredOneClosesEverything() {
    start();
    send(1000, 900);
    send(1, 1);
    opened = 0;
    send(0, 600);
    assertThat(open).hasSizeBetween(1, 4);
    assertThat(opened).as("connections in ten minutes").isLessThan(30);

    pool.retire();
    send(0, 1);
    assertThat(open).isEmpty();
  }

  @Test
  void aShorterTimeoutIsLearntFromTheFirstClose() {
    start();
    send(50, 120);
    firstRequestSeconds = 3;
    keepAliveSeconds = 3;
    send(0, 65);
    for (int i = 0; i < 300; i++) {
      send(1, random.nextDouble(2.5, 3.5));
    }
    assertThat(crossed).isZero();
  }

  @Test
  void theOperatorsIdleTimeoutIsNeverExceeded() {
    configured = Duration.ofSeconds(2);
    start();
    for (int i = 0; i < 500; i++) {
      send(1, random.nextDouble(0.3, 6));
    }
    assertThat(longestRest).isBetween(1_500_000_000L, 2_000_000_000L);
    assertThat(waited).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"near", "closes each", "no reuse"})
  void noneIsKeptWhereItWouldBeOfNoUse(String validator) {
    connectMillis = validator.equals("near") ? 1 : connectMillis;
    closesEach = validator.equals("closes each");
    configured = validator.equals("no reuse") ? Duration.ZERO : null;
    start();
    send(10, 5);
    assertThat(open).isEmpty();
  }
}
