package dev.checkgate.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Attempt;
import dev.checkgate.io.EventLoops;
import dev.checkgate.support.Calls;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import reactor.test.scheduler.VirtualTimeScheduler;

/**
 * A pool on virtual time, before an HTTP/1.1 validator that takes 100 to 200 ms. A test sets the
 * fields first.
 */
final class PoolModel {
  final Random random = new Random(1);
  final HttpHeaders answerHeaders = new DefaultHttpHeaders();
  Duration idleTimeout;
  long oneWayNanos = 25_000;
  double firstRequestSeconds = 3600;
  double keepAliveSeconds = 3600;
  boolean closesEach;

  /** One connection in so many leads to an instance that answers at once. */
  int quickEvery = Integer.MAX_VALUE;

  final Set<Connection> open = new HashSet<>();
  int opened;
  int quickCalls;

  /** The checks that waited for a connection, and that were sent into the validator's close. */
  int waited;

  int crossed;
  long longestIdle;

  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private final WebClientTransport validator;
  final ConnectionPool pool;
  private long sentAt;

  PoolModel() {
    Supplier<WebClientTransport.Options> options =
        () ->
            new WebClientTransport.Options(
                2000, Calls.TIMEOUT, idleTimeout, WebClientTransport.Options.MAX_LIFE, 1024, null);
    try (var none = new EventLoops("unused", 1)) {
      validator = new WebClientTransport(ValidatorUrl.parse("http://v/"), List::of, options, none);
    }
    pool =
        new ConnectionPool(
            to -> clock.schedule(this::connected, 4 * oneWayNanos, NANOSECONDS),
            new ConnectionRules("v", options, 1, this::now),
            validator.faults,
            clock,
            false);
  }

  private void connected() {
    pool.opened(new Model(), 1);
    pool.habits().noteSetUp(4 * oneWayNanos);
  }

  private long now() {
    return clock.now(NANOSECONDS);
  }

  /** Sends so many checks at once, and then nothing for a while. */
  void send(int checks, double thenQuietSeconds) {
    sentAt = now();
    for (int i = 0; i < checks; i++) {
      var attempt = new Attempt(Calls.call(clock), now(), false, 150_000_000);
      pool.send(
          new CheckExchange(validator, pool, attempt, URI.create("http://v/"), outcome -> {}));
    }
    clock.advanceTimeBy(Duration.ofNanos((long) (1e9 * thenQuietSeconds)));
  }

  private final class Model implements Connection {
    private final ConnectionHistory history = new ConnectionHistory(now());
    private final boolean quick = ++opened % quickEvery == 0;
    private long closesAt = now() + (long) (1e9 * firstRequestSeconds);

    Model() {
      open.add(this);
    }

    @Override
    public void write(Exchange exchange, FullHttpRequest request) {
      quickCalls += quick ? 1 : 0;
      waited += now() > sentAt ? 1 : 0;
      crossed += now() + oneWayNanos >= closesAt ? 1 : 0;
      longestIdle = Math.max(longestIdle, now() - history.idleSince);
      closesAt = Long.MAX_VALUE / 2;
      Runnable answer =
          () -> {
            closesAt = closesEach ? Long.MIN_VALUE / 2 : now() + (long) (1e9 * keepAliveSeconds);
            pool.habits().noteHttp1Answer(answerHeaders);
            pool.answered(this, exchange, EmptyHttpHeaders.INSTANCE);
          };
      clock.schedule(answer, quick ? 1 : random.nextInt(100, 200), MILLISECONDS);
    }

    @Override
    public boolean isUsable() {
      return open.contains(this) && now() < closesAt + oneWayNanos;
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
    public void abandon(Exchange exchange) {
      throw new AssertionError();
    }

    @Override
    public void close() {
      open.remove(this);
    }
  }
}
