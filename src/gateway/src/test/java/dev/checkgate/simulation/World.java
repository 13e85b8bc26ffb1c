package dev.checkgate.simulation;

import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Request;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.route.Upstream;
import dev.checkgate.support.Calls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** The real stages on default settings, between random arrivals and models of validators. */
final class World {
  static final double TIMEOUT_SECONDS = 0.25;
  static final int CEILING = 2000;

  private static final int TICKS_A_SECOND = 10;
  private static final int TICKS = 120 * TICKS_A_SECOND;

  final Loop loop = new Loop();
  final Random random;
  private final List<Gateway> gateways = new ArrayList<>();

  // These apply to the gateways made afterwards.
  Supplier<Limit> limit =
      () -> new AdaptiveLimit(CEILING, this.timeout.toMillis() / 1e3, loop::seconds);
  Duration sla = Calls.SLA;
  Duration timeout = Calls.TIMEOUT;

  AnswerCache cache;
  Upstream.Repeats repeats = Upstream.Repeats.NEVER;

  World(int seed) {
    random = new Random(seed);
  }

  Server server(Server.Kind kind, Latency latency, double perSecond) {
    return new Server(loop, random, kind, latency, perSecond);
  }

  /** A validator that no load in these tests can fill. */
  Server roomy(Latency latency) {
    return server(Server.Kind.POOL, latency, 1_000_000);
  }

  Gateway gateway(double perSecond, Server... servers) {
    var group = new Group(new Group.Shared(new Permits("default", limit.get(), timeout)));
    group.setMembers(Stream.of(servers).map(each -> new Member("model", "", each)).toList());
    Gateway gateway =
        new Gateway(perSecond, group, Calls.stages(group, sla.dividedBy(6), repeats, cache), "");
    gateways.add(gateway);
    return gateway;
  }

  void runUntil(double seconds) {
    loop.runUntil(seconds);
  }

  /** Runs until the checks of that period have ended, and gives their on-time answers a second. */
  double goodput(double from, double to) {
    return gateways.stream().mapToDouble(gateway -> gateway.goodput(from, to)).sum();
  }

  /** Counts outcomes by when the check arrived. */
  final class Gateway {
    final Group group;
    final Permits permits;
    private final Checker stages;
    private final String body;
    double perSecond;

    /** The share of callers who name a deadline, and what they allow. */
    double impatientShare;

    long impatientMillis = 30;

    /** Whether they leave after that time, instead of naming it in a header. */
    boolean impatientLeave;

    UnaryOperator<Request> question = UnaryOperator.identity();
    Supplier<Standing> standing = () -> Standing.ORDINARY;

    private final int[] sent = new int[TICKS];
    private final int[] onTime = new int[TICKS];
    private final int[] shed = new int[TICKS];
    private final int[] down = new int[TICKS];
    private final double[] answerSeconds = new double[TICKS];
    private double nextArrival = loop.seconds();
    private Disposable arrival = Disposables.disposed();

    private Gateway(double perSecond, Group group, Checker stages, String body) {
      this.perSecond = perSecond;
      this.group = group;
      this.permits = group.permits();
      this.stages = stages;
      this.body = body;
      arriveLater();
    }

    /** A second caller of this gateway, counted apart, whose checks get {@link Server#toNoisy}. */
    Gateway noisyCaller(double itsRate) {
      return new Gateway(itsRate, group, stages, "noisy");
    }

    /** Another caller of this gateway, counted apart. */
    Gateway caller(double itsRate, Priority priority, String name) {
      var caller = new Gateway(itsRate, group, stages, body);
      caller.standing = () -> new Standing(priority, name);
      return caller;
    }

    /** Makes a new rate count from now, not from the next arrival of a trickle. */
    void offer(double rate) {
      perSecond = rate;
      arrival.dispose();
      nextArrival = loop.seconds();
      arriveLater();
    }

    private void arriveLater() {
      nextArrival += perSecond == 0 ? 0.01 : random.nextExponential() / perSecond;
      arrival =
          loop.after(
              nextArrival - loop.seconds(),
              () -> {
                if (perSecond > 0) {
                  send();
                }
                arriveLater();
              });
    }

    void send() {
      int tick = tick(loop.seconds());
      sent[tick]++;
      boolean impatient = random.nextDouble() < impatientShare;
      Deadline whole = Deadline.start(loop, sla, timeout);
      Call call =
          Calls.call(
              "id",
              body,
              impatient && !impatientLeave ? whole.atMost(impatientMillis * 1_000_000) : whole);
      Disposable check =
          stages
              .check(Calls.from(standing.get(), call.with(question.apply(call.request()))))
              .subscribe(outcome -> count(call, outcome, tick));
      if (impatient && impatientLeave) {
        loop.after(impatientMillis / 1e3, check::dispose);
      }
    }

    private void count(Call call, Outcome outcome, int tick) {
      if (outcome.health() == Health.HEALTHY
          && call.deadline().elapsed() <= call.deadline().allowedNanos()) {
        onTime[tick]++;
        answerSeconds[tick] += call.deadline().elapsed() / 1e9;
      } else if (outcome instanceof Outcome.Refused refused) {
        switch (refused.cause()) {
          case BREAKER_OPEN -> down[tick]++;
          case LIMIT, CEILING -> shed[tick]++;
          default -> {}
        }
      }
    }

    double goodput(double from, double to) {
      return sum(onTime, from, to) / (to - from);
    }

    double onTimeShare(double from, double to) {
      return sum(onTime, from, to) / sum(sent, from, to);
    }

    /** The mean time that an on-time answer took, its wait included. */
    double answerMillis(double from, double to) {
      double answers = sum(onTime, from, to);
      return 1000 * Arrays.stream(answerSeconds, tick(from), tick(to)).sum() / answers;
    }

    double shedShare(double from, double to) {
      return sum(shed, from, to) / sum(sent, from, to);
    }

    double downShare(double from, double to) {
      return sum(down, from, to) / sum(sent, from, to);
    }

    private double sum(int[] counts, double from, double to) {
      runUntil(to + sla.toMillis() / 1e3);
      return Arrays.stream(counts, tick(from), tick(to)).sum();
    }

    private static int tick(double seconds) {
      return (int) (seconds * TICKS_A_SECOND);
    }
  }
}
