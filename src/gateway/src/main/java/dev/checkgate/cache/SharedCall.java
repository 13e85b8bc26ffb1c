package dev.checkgate.cache;

import dev.checkgate.check.Outcome;
import reactor.core.publisher.Sinks;

/** A call under way, as the checks that wait for it see it from any loop. */
final class SharedCall {
  final Sinks.One<Outcome> outcome = Sinks.one();

  /** Whether an answer has begun that may be a denial. Nothing may then stand in for it. */
  volatile boolean verdictBegun;
}
