package dev.checkgate.telemetry;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Trace;
import dev.checkgate.io.BodyReader;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.time.Duration;
import reactor.core.scheduler.Scheduler;

/** Calls and outcomes to tell a listener of. */
final class Samples {
  static final Duration SLA = Duration.ofMillis(300);
  static final Outcome.Answered APPROVED =
      new Outcome.Answered(200, new DefaultHttpHeaders(), BodyReader.EMPTY);

  private Samples() {}

  static Call call(Scheduler clock, String id) {
    return new Call(
        id,
        null,
        new DefaultHttpHeaders(),
        BodyReader.EMPTY,
        Deadline.start(clock, SLA, SLA),
        new BodyBudget(1).open(),
        new Trace());
  }
}
