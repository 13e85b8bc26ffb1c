package dev.checkgate.support;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Trace;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Scheduler;

/** A next stage that holds every call until the test ends it. */
public final class HeldChecker implements Checker {
  public static final Outcome OK = status(200);

  public final List<Call> calls = new ArrayList<>();
  public final List<MonoSink<Outcome>> sinks = new ArrayList<>();
  public int cancelled;

  public static Outcome status(int status) {
    return new Outcome.Answered(status, EmptyHttpHeaders.INSTANCE, new byte[0]);
  }

  /** A call that starts now, with the default SLA and timeout. */
  public static Call call(Scheduler loop) {
    return call(Deadline.start(loop, Duration.ofMillis(300), Duration.ofMillis(250)));
  }

  public static Call call(Deadline deadline) {
    BodyBudget.Account memory = new BodyBudget(1).open();
    return new Call(
        "", null, EmptyHttpHeaders.INSTANCE, new byte[0], deadline, memory, new Trace());
  }

  @Override
  public Mono<Outcome> check(Call call) {
    return Mono.create(
        sink -> {
          calls.add(call);
          sinks.add(sink.onCancel(() -> cancelled++));
        });
  }

  public void end(int index, Outcome outcome) {
    sinks.get(index).success(outcome);
  }
}
