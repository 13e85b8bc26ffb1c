package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Protocol;
import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import dev.checkgate.io.BodyReader;
import dev.checkgate.io.HeaderSizes;
import dev.checkgate.io.TransferCodings;
import dev.checkgate.protocol.Grpc;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * The upload of one exchange and the download of its answer, with the limits on how long either may
 * hold memory. Used on the exchange's loop.
 */
final class Transfers {
  /** About what an open exchange costs, so that streams without a body have a bound too. */
  private static final int OVERHEAD_BYTES = 4096;

  /** A unary gRPC client sends its message and the stream's end together. */
  private static final long UNARY_PAUSE_NANOS = 2 * HeldMemory.GRACE_NANOS;

  private static final Outcome.Refused UNKNOWN_CODING =
      new Outcome.Refused(
          Cause.BAD_BODY, "Only the chunked transfer coding is taken. Use Content-Encoding.");

  private enum Phase {
    UPLOAD,
    CHECK,
    DOWNLOAD
  }

  private final Scheduler loop;
  private final long timeoutNanos;
  private final MemoryBudget.Account memory;
  private final Reply reply;

  private Phase phase = Phase.UPLOAD;
  private long began = System.nanoTime();
  private long midMessageAt = began;
  private @Nullable BodyReader grpcUpload;
  private Disposable watchdog = Disposables.disposed();
  private Outcome.@Nullable Refused refusal;

  Transfers(Scheduler loop, Duration timeout, MemoryBudget.Account memory, Reply reply) {
    this.loop = loop;
    this.timeoutNanos = timeout.toNanos();
    this.memory = memory;
    this.reply = reply;
  }

  /** Emits the body once it has ended or been refused. {@link #refusal} tells which. */
  Mono<byte[]> upload(
      HttpHeaders headers, Flux<DataBuffer> chunks, int maxBody, Protocol protocol) {
    watchAgain(timeoutNanos);
    if (!memory.tryCharge(OVERHEAD_BYTES + HeaderSizes.onTheHeap(headers))) {
      return refused(Outcome.refusal(Cause.MEMORY));
    }
    if (TransferCodings.hasOtherThanChunked(headers)) {
      return refused(UNKNOWN_CODING);
    }
    String length = headers.get(CONTENT_LENGTH);
    var reader =
        new BodyReader(length == null ? -1 : Long.parseLong(length), maxBody, protocol, memory);
    grpcUpload = protocol instanceof Grpc ? reader : null;
    return reader
        .collect(chunks)
        .onErrorResume(
            error -> {
              reader.discard();
              return refused(
                  error instanceof RefusedException why
                      ? Outcome.refusal(why)
                      : Outcome.refusal(Cause.BAD_BODY));
            });
  }

  private Mono<byte[]> refused(Outcome.Refused why) {
    // An upload that was stopped also falls short of its length.
    refusal = refusal == null ? why : refusal;
    return Mono.just(BodyReader.EMPTY);
  }

  /** Why the upload was refused, if it was. */
  Outcome.@Nullable Refused refusal() {
    return refusal;
  }

  /** The check's own deadline bounds this phase. */
  void beginCheck() {
    phase = Phase.CHECK;
  }

  void beginDownload() {
    phase = Phase.DOWNLOAD;
    began = System.nanoTime();
  }

  void end() {
    watchdog.dispose();
  }

  private void watch() {
    long taken = phase == Phase.CHECK ? 0 : System.nanoTime() - began;
    long left = timeoutNanos - taken;
    boolean inTheWay = taken >= HeldMemory.GRACE_NANOS && refusal == null && memory.isInTheWay();
    if (phase == Phase.UPLOAD && refusal == null && isStreaming()) {
      stopUpload(Cause.STREAMING);
    } else if (left > 0 && !inTheWay) {
      watchAgain(left);
    } else if (phase == Phase.UPLOAD) {
      stopUpload(left > 0 ? Cause.MEMORY : Cause.SLOW_UPLOAD);
    } else {
      reply.hangUp();
    }
  }

  /** A streaming client keeps its side open, before its first message or after it. */
  private boolean isStreaming() {
    long now = System.nanoTime();
    if (grpcUpload == null || !(grpcUpload.isEmpty() || grpcUpload.holdsWholeMessage())) {
      midMessageAt = now;
    }
    return now - midMessageAt >= UNARY_PAUSE_NANOS;
  }

  private void stopUpload(Cause cause) {
    refusal = Outcome.refusal(cause);
    watchAgain(HeldMemory.GRACE_NANOS);
    reply.stopReading();
  }

  /** One timer for the whole exchange, and most exchanges end before it first fires. */
  private void watchAgain(long atLatest) {
    watchdog = loop.schedule(this::watch, Math.min(atLatest, HeldMemory.GRACE_NANOS), NANOSECONDS);
  }
}
