package dev.checkgate.group;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import reactor.core.publisher.Mono;

/** A stage below the balancer. Like a {@link Checker}, but for one attempt at one validator. */
@FunctionalInterface
public interface Sender {

  Mono<Outcome> send(Member member, Call call);
}
