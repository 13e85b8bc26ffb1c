package dev.checkgate.http;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;

import dev.checkgate.check.Body;
import dev.checkgate.check.BodyBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import org.springframework.core.io.buffer.DataBuffer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Takes in a request's body, within the limits on size, time and memory. */
final class Upload {
  /** While memory is tight, a transfer that takes longer than this gives its bytes back. */
  static final Duration GRACE = Duration.ofMillis(250);

  /** About what an open exchange costs, so that streams without a body have a bound too. */
  private static final int OVERHEAD_BYTES = 4096;

  private final int maxBody;
  private final Duration timeout;
  private final Duration grace;
  private final BodyBudget budget;
  private final Outcome.Refused tooSlow;

  Upload(int maxBody, Duration timeout, BodyBudget budget) {
    this.maxBody = maxBody;
    this.timeout = timeout;
    this.grace = timeout.compareTo(GRACE) < 0 ? timeout : GRACE;
    this.budget = budget;
    this.tooSlow =
        new Outcome.Refused(
            Reason.UPLOAD_TIMEOUT, "The body did not arrive within " + timeout.toMillis() + " ms.");
  }

  /** Emits the body, or fails with {@link Body.Rejected}. */
  Mono<byte[]> read(
      HttpHeaders headers, Flux<DataBuffer> chunks, BodyBudget.Account memory, Scheduler loop) {
    if (!memory.tryCharge(OVERHEAD_BYTES + HeaderRules.byteCount(headers))) {
      return Mono.error(new Body.Rejected(BodyBudget.EXHAUSTED));
    }
    String length = headers.get(CONTENT_LENGTH);
    return bounded(
        Body.collect(chunks, length == null ? -1 : Long.parseLong(length), maxBody, memory), loop);
  }

  /** Fails a transfer, in either direction, once the caller has held its memory for too long. */
  <T> Mono<T> bounded(Mono<T> transfer, Scheduler loop) {
    // Nearly every transfer ends at once, and then costs one timer.
    return transfer
        .name("transfer")
        .timeout(Mono.delay(grace, loop).flatMap(slow -> stalled(loop)));
  }

  private Mono<Void> stalled(Scheduler loop) {
    Mono<Outcome.Refused> late = Mono.delay(timeout.minus(grace), loop).thenReturn(tooSlow);
    Mono<Outcome.Refused> inTheWay =
        Flux.interval(Duration.ZERO, grace, loop)
            .filter(tick -> budget.isTight())
            .next()
            .thenReturn(BodyBudget.EXHAUSTED);
    return Mono.firstWithSignal(late, inTheWay).flatMap(why -> Mono.error(new Body.Rejected(why)));
  }
}
