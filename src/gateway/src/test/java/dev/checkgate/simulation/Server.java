package dev.checkgate.simulation;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.support.Calls;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.IntStream;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** A model of a validator. A test changes its fields as it runs. */
final class Server implements Transport {
  enum Kind {
    /** Workers behind an unbounded queue, which finish abandoned calls. */
    POOL,
    /** The same, but abandoned calls leave the queue. */
    POOL_DROPPING,
    /** All calls share the workers, so each extra one slows the rest. Abandoned calls run on. */
    SHARING,
    SHARING_DROPPING,
    /** Each call slows the others from the first on, so that output only creeps up to capacity. */
    CONTENDED,
    /** Answers 429 when every worker is busy. */
    REJECTING
  }

  static final Outcome OK = Calls.OK;
  static final Outcome UNREACHABLE = Outcome.refusal(Cause.NO_CONNECTION);
  private static final Outcome BUSY = Calls.status(429);

  private final Loop loop;
  private final Random random;
  private final Kind kind;
  Latency latency;
  int workers;

  /** The share of calls that get the fault, or no answer ever if that is null. */
  double faultShare;

  Outcome fault;
  int received;

  /** What a noisy caller's checks get at once and at any load; no answer ever if null. */
  Outcome toNoisy;

  /** How many times longer than usual the work takes, as in a JVM that is still cold. */
  double slowdown = 1;

  /** Until this time a pool starts no work, as in a collector's pause. */
  double pausedUntil;

  private double frozenSeconds;
  private double heldUntil;

  /** How long a call waits for a connection if none is free. */
  double connectSeconds;

  boolean keepsConnections = true;

  private int freeConnections;
  private final ArrayDeque<Job> queue = new ArrayDeque<>();
  private final PriorityQueue<Job> sharing =
      new PriorityQueue<>(Comparator.comparingDouble(job -> job.doneAtProgress));
  private int busy;
  private double progress;
  private double progressAt;
  private Disposable nextDone = Disposables.disposed();

  Server(Loop loop, Random random, Kind kind, Latency latency, double perSecond) {
    this.loop = loop;
    this.random = random;
    this.kind = kind;
    this.latency = latency;
    this.workers = (int) Math.max(1, Math.round(perSecond * latency.mean()));
  }

  /** A pool's work stands still, also on the calls that it has begun. */
  void freeze(double seconds) {
    frozenSeconds += seconds;
    pausedUntil = loop.seconds() + seconds;
  }

  /** A pool works on, but its answers stay back. */
  void holdAnswers(double seconds) {
    heldUntil = loop.seconds() + seconds;
  }

  double capacity() {
    return workers / latency.mean();
  }

  /** The most on-time answers a second: every worker always busy, and nothing ever queued. */
  double best(double offered) {
    double load = Math.min(offered * (1 - faultShare), capacity());
    if (kind != Kind.CONTENDED) {
      return load * latency.inTime();
    }
    // By Little's law, output x slows every call by 1 / (1 - x / capacity).
    return IntStream.range(1, 200)
        .mapToDouble(step -> load * step / 200)
        .map(output -> output * latency.inTimeAt(1 / (1 - output / capacity())))
        .max()
        .orElseThrow();
  }

  @Override
  public Mono<Outcome> send(Attempt attempt) {
    boolean noisy = attempt.call().request().body().length > 0;
    Mono<Outcome> exchange = Mono.create(sink -> accept(new Job(sink), noisy));
    return connectSeconds == 0 ? exchange : overConnection(attempt, exchange);
  }

  /** As over HTTP/1.1, a call that is cancelled loses its connection. */
  private Mono<Outcome> overConnection(Attempt attempt, Mono<Outcome> exchange) {
    long nanos = freeConnections > 0 ? 0 : (long) (1e9 * connectSeconds);
    freeConnections = Math.max(0, freeConnections - 1);
    return Mono.delay(Duration.ofNanos(nanos), loop)
        .doOnNext(connected -> attempt.noteWritten(nanos))
        .then(exchange)
        .doOnNext(answer -> freeConnections += keepsConnections ? 1 : 0);
  }

  private void accept(Job job, boolean noisy) {
    received++;
    if (noisy || random.nextDouble() < faultShare) {
      Outcome outcome = noisy ? toNoisy : fault;
      if (outcome != null) {
        loop.after(0.001, () -> job.answer(outcome));
      }
    } else if (kind == Kind.SHARING || kind == Kind.SHARING_DROPPING) {
      advance();
      job.doneAtProgress = progress + slowdown * latency.next(random);
      sharing.add(job);
      plan();
    } else if (kind == Kind.CONTENDED) {
      start(job, Math.min(2, latency.next(random) * (1 + (busy + 1.0) / workers)));
    } else if (kind == Kind.REJECTING && busy >= workers) {
      loop.after(0.001, () -> job.answer(BUSY));
    } else {
      queue.add(job);
      dispatch();
    }
  }

  private void dispatch() {
    while (busy < workers && !queue.isEmpty()) {
      Job job = queue.poll();
      if (!job.over || kind == Kind.POOL) {
        start(job, Math.max(0, pausedUntil - loop.seconds()) + slowdown * latency.next(random));
      }
    }
  }

  private void start(Job job, double seconds) {
    busy++;
    finishAfter(job, seconds);
  }

  private void finishAfter(Job job, double seconds) {
    double frozenBefore = frozenSeconds;
    loop.after(
        seconds,
        () -> {
          double delay = Math.max(frozenSeconds - frozenBefore, heldUntil - loop.seconds());
          if (delay > 1e-6) {
            finishAfter(job, delay);
          } else {
            busy--;
            job.answer(OK);
            dispatch();
          }
        });
  }

  private double speed() {
    return Math.min(1, (double) workers / Math.max(1, sharing.size()));
  }

  private void advance() {
    progress += (loop.seconds() - progressAt) * speed();
    progressAt = loop.seconds();
  }

  private void plan() {
    nextDone.dispose();
    if (!sharing.isEmpty()) {
      double left = Math.max(0, sharing.peek().doneAtProgress - progress);
      nextDone =
          loop.after(
              left / speed(),
              () -> {
                advance();
                Job done = sharing.poll();
                plan();
                done.answer(OK);
              });
    }
  }

  private final class Job {

    final MonoSink<Outcome> sink;

    double doneAtProgress;
    boolean over;

    Job(MonoSink<Outcome> sink) {
      this.sink = sink.onCancel(this::abandon);
    }

    void abandon() {
      if (!over && kind == Kind.SHARING_DROPPING) {
        advance();
        sharing.remove(this);
        plan();
      }
      over = true;
    }

    void answer(Outcome outcome) {
      if (!over) {
        over = true;

        sink.success(outcome);
      }
    }
  }
}
