package dev.checkgate.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Call;
import dev.checkgate.check.Deadline;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Trace;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.time.Duration;
import reactor.test.scheduler.VirtualTimeScheduler;

/** Calls with the default SLA and timeout, on a clock that the test moves. */
public final class VirtualCalls {
  public final VirtualTimeScheduler clock = VirtualTimeScheduler.create();

  public Call call(String body) {
    return call(body, 300);
  }

  public Call call(String body, long callersMillis) {
    Deadline deadline =
        Deadline.start(clock, Duration.ofMillis(300), Duration.ofMillis(250))
            .atMost(callersMillis * 1_000_000);
    var headers = new DefaultHttpHeaders().add("X-Account", "a-1");
    return new Call(
        "id",
        null,
        headers,
        body.getBytes(UTF_8),
        deadline,
        new BodyBudget(1 << 20).open(),
        new Trace());
  }

  public void advance(long millis) {
    clock.advanceTimeBy(Duration.ofMillis(millis));
  }

  public static Outcome.Answered answer(int status, String body) {
    return new Outcome.Answered(
        status,
        new DefaultHttpHeaders().add("etag", "e").add("x-score", "1"),
        body.getBytes(UTF_8));
  }
}
