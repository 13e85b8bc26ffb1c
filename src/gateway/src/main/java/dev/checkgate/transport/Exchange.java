package dev.checkgate.transport;

import dev.checkgate.check.Outcome;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * One request and its answer, as a pool and its connections see it. All of it happens on the pool's
 * loop. It gets one of {@link #onEnd}, {@link #onRefused} and {@link #onBroken}, which it may not
 * if it is cancelled.
 */
public abstract class Exchange {
  /** Null while it waits for one, and once that has let go of it. */
  @Nullable Connection connection;

  /** The HTTP/2 stream that carries it. */
  int streamId;

  /** Zero until the head of the final answer has come. */
  int status;

  final void sendOn(Connection taker, long excusedWaitNanos) {
    taker.history().began();
    connection = taker;
    FullHttpRequest request = request(taker.isMultiplexed(), excusedWaitNanos);
    if (request != null) {
      taker.write(this, request);
    }
  }

  /**
   * Makes the request, now that it has a connection. It may cancel the exchange and return null.
   *
   * @param excusedWaitNanos see {@link ConnectionRules#excusedWaitNanos}
   */
  protected abstract @Nullable FullHttpRequest request(boolean http2, long excusedWaitNanos);

  protected abstract void onHead(int status, HttpHeaders headers);

  /** The connection keeps its reference to the buffer. */
  protected abstract void onData(ByteBuf data);

  /** Only HTTP/2 has any trailers. */
  protected abstract void onEnd(HttpHeaders trailers);

  /** It was not taken, or its answer cannot be used. */
  protected abstract void onRefused(Outcome.Refused refusal);

  /** It may have been taken, and no whole answer came. */
  protected abstract void onBroken(Throwable cause);

  /** Comes before its end, if its stream was reset with REFUSED_STREAM. */
  protected void noteRefusedStream() {}

  /** Comes before its end, if a GOAWAY without an error said that it was not taken. */
  protected void noteRoutineGoAway() {}

  /** Whether an answer with these trailers says that the server failed, as a 5xx does. */
  protected boolean isServerError(HttpHeaders trailers) {
    return status >= 500;
  }

  /** How long its connection is to stay unused after this answer, unless no other is busy. */
  protected long restNanos() {
    return 0;
  }
}
