package dev.checkgate.support;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Transport;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** A next stage, or a validator, that holds every call until the test ends it. */
public final class HeldChecker implements Checker, Transport {
  public final List<Call> calls = new ArrayList<>();
  public final List<MonoSink<Outcome>> sinks = new ArrayList<>();
  public int cancelled;

  @Override
  public Mono<Outcome> check(Call call) {
    return Mono.create(
        sink -> {
          calls.add(call);
          sinks.add(sink.onCancel(() -> cancelled++));
        });
  }

  @Override
  public Mono<Outcome> send(Attempt attempt) {
    return check(attempt.call());
  }

  public void end(int index, Outcome outcome) {
    sinks.get(index).success(outcome);
  }
}
