package dev.checkgate.group;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Outcome;
import java.util.function.Consumer;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** Bounds one whole exchange with a validator, from pool wait to last byte, and times it. */
public final class Timeout implements Checker {
  private final String validator;
  private final Checker next;

  public Timeout(String validator, Checker next) {
    this.validator = validator;
    this.next = next;
  }

  @Override
  public Mono<Outcome> check(Call call) {
    Deadline deadline = call.deadline();
    long budget = deadline.budget();
    if (budget <= 0) {
      return Mono.just(Deadline.TOO_SHORT);
    }
    long began = deadline.now();
    // Mono.timeout would add a lock and five operators, for threads that a check never meets.
    return Mono.create(
        sink -> {
          var exchange = Disposables.swap();
          Consumer<Outcome> end =
              outcome -> {
                call.trace().called(validator, deadline.now() - began);
                sink.success(outcome);
              };
          Runnable expire =
              () -> {
                exchange.dispose();
                end.accept(Deadline.ranOut(deadline.isShort()));
              };
          sink.onCancel(exchange).onDispose(deadline.loop().schedule(expire, budget, NANOSECONDS));
          exchange.update(next.check(call).subscribe(end, sink::error));
        });
  }
}
