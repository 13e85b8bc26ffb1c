package dev.checkgate.status;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Deadline;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.server.Readiness.Phase;
import dev.checkgate.status.Validator.State;
import dev.checkgate.support.Calls;
import dev.checkgate.support.VirtualCalls;
import dev.checkgate.telemetry.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import reactor.core.publisher.Mono;

/** The status page's back end on virtual time, over routes whose checks the test brings about. */
final class VirtualGateway {
  final VirtualCalls calls = new VirtualCalls();
  private final Tally unrouted = new Tally();
  final Map<String, WatchedRoute> routes = new LinkedHashMap<>();
  Phase phase = Phase.READY;
  Instant wallClock = Instant.ofEpochSecond(1_000_000);

  final Status status = new Status(unrouted, () -> calls.clock.now(NANOSECONDS));
  private int sent;

  /** Sets a route, whose limit has settled at so many checks in flight, and takes a sample. */
  Group route(String name, int limit, Member... validators) {
    var reads = new AtomicInteger();
    // The first reading is taken for the ceiling.
    Group group = Calls.group(() -> reads.getAndIncrement() == 0 ? 10_000 : limit);
    group.setMembers(List.of(validators));
    Tally tally = routes.containsKey(name) ? routes.get(name).tally() : new Tally();
    routes.put(
        name, new WatchedRoute(name, "POST /" + name, Calls.SLA, true, List.of(group), tally));
    sample();
    return group;
  }

  /** A validator that takes 100 ms over its nth call, and never ends it if the outcome is null. */
  Member validator(String host, IntFunction<Outcome> nth) {
    var count = new AtomicInteger();
    return new Member(
        "http://" + host + "/validate",
        "",
        attempt -> {
          Outcome outcome = nth.apply(count.getAndIncrement());
          return outcome == null
              ? Mono.never()
              : Mono.delay(Duration.ofMillis(100), calls.clock).thenReturn(outcome);
        });
  }

  /** Sends checks through the default route's real stages. */
  void send(int perSecond, int seconds) {
    Checker stages = Calls.stages(routes.get("default").group(), false);
    pace(
        perSecond,
        seconds,
        n -> {
          Call call = calls.call("");
          stages.check(call).subscribe(outcome -> end(call, outcome));
        });
  }

  /** Ends checks of the default route with the given outcomes, and calls no validator. */
  void end(int perSecond, int seconds, IntFunction<Outcome> nth) {
    pace(perSecond, seconds, n -> end(calls.call(""), nth.apply(n)));
  }

  void end(Call call, Outcome outcome) {
    WatchedRoute route = routes.get(call.route());
    if (route != null || call.route().isEmpty()) {
      (route == null ? unrouted : route.tally()).add(call, outcome, call.deadline().elapsed());
    }
  }

  /** A check of this route that began so long ago. */
  Call call(String route, long millisAgo) {
    Call call = calls.call("");
    Deadline now = call.deadline();
    var began =
        new Deadline(
            now.scheduler(),
            now.startedAt() - millisAgo * 1_000_000,
            now.slaNanos(),
            now.allowedNanos(),
            now.timeoutNanos());
    return new Call(route, call.request(), call.standing(), call.protocol(), began, call.memory());
  }

  void idle(int seconds) {
    pace(1, seconds, n -> {});
  }

  void sample() {
    Instant time = wallClock.plusNanos(calls.clock.now(NANOSECONDS));
    status.sample(new Instance("gate", phase, time, 0, 0, 0, false), List.copyOf(routes.values()));
  }

  Report report(String route, String cursor) {
    return status.report(route, cursor);
  }

  Report report() {
    return report("", "");
  }

  Verdict verdict() {
    return report().route().verdict();
  }

  List<State> states() {
    return report().route().validators().stream().map(Validator::state).toList();
  }

  private void pace(int perSecond, int seconds, Consumer<Integer> check) {
    for (int second = 0; second < seconds; second++) {
      for (int i = 0; i < perSecond; i++) {
        check.accept(sent++);
        calls.advance(1000 / perSecond);
      }
      sample();
    }
  }
}
