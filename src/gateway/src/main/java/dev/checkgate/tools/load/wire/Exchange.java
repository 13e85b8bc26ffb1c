package dev.checkgate.tools.load.wire;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http2.Http2Headers;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One check, from the moment it is due until it ends, which it does exactly once. */
public final class Exchange {
  /** Why a check has no complete answer. */
  public enum Failure {
    /** No connection could be made. */
    UNREACHABLE,
    /** This machine had no file descriptor or local port for a connection. */
    NO_SOCKET,
    /** The target refused the HTTP/2 stream. */
    REFUSED_STREAM,
    /** The connection or stream broke. */
    CONNECTION_LOST,
    /** It was sent, and the generator gave up waiting. */
    NO_ANSWER,
    /** No connection had room for it before the generator gave up. */
    NOT_SENT,
    /** It was still open when an interrupted run had to end. */
    INTERRUPTED
  }

  private static final int MAX_KEPT_BYTES = 16 * 1024;
  private static final byte[] EMPTY = {};

  private final long due;
  private final int part;
  private final Consumer<Exchange> onEnd;
  private long sentAt;
  private @Nullable Runnable abort;
  private int status;
  private @Nullable CharSequence degraded;
  private boolean gatewayRefusal;
  private byte[] answer = EMPTY;
  private @Nullable Http2Headers trailers;
  private @Nullable Failure failure;
  private boolean ended;

  public Exchange(long due, int part, Consumer<Exchange> onEnd) {
    this.due = due;
    this.part = part;
    this.onEnd = onEnd;
  }

  void sent(Runnable abort) {
    this.sentAt = System.nanoTime();
    this.abort = abort;
  }

  /** The target never took it, so it waits for a connection again. */
  void unsent() {
    this.abort = null;
  }

  void head(int status, Function<String, @Nullable CharSequence> header) {
    this.status = status;
    this.degraded = header.apply("checkgate-degraded");
    this.gatewayRefusal = String.valueOf(header.apply("proxy-status")).startsWith("checkgate;");
  }

  void content(ByteBuf content) {
    int had = answer.length;
    int more = Math.min(content.readableBytes(), MAX_KEPT_BYTES - had);
    if (more > 0) {
      answer = Arrays.copyOf(answer, had + more);
      content.getBytes(content.readerIndex(), answer, had, more);
    }
  }

  void trailers(Http2Headers trailers) {
    this.trailers = trailers;
  }

  void end(@Nullable Failure failure) {
    if (!ended) {
      ended = true;
      this.failure = failure;
      onEnd.accept(this);
      answer = EMPTY;
      trailers = null;
    }
  }

  /** Stops waiting, and tells the target so as a real caller would. */
  public void giveUp() {
    if (!ended) {
      end(abort == null ? Failure.NOT_SENT : Failure.NO_ANSWER);
      if (abort != null) {
        abort.run();
      }
    }
  }

  public void interrupt() {
    end(Failure.INTERRUPTED);
  }

  /** When it should have been sent, on the clock of {@link System#nanoTime}. */
  public long due() {
    return due;
  }

  /** The index of its part of the mix, or 0 without a mix. */
  public int part() {
    return part;
  }

  /** When it got a connection, or {@code otherwise} if it never did. */
  public long sentAt(long otherwise) {
    return abort == null ? otherwise : sentAt;
  }

  public boolean ended() {
    return ended;
  }

  public int status() {
    return status;
  }

  /** The reason that a gateway gave for answering with its fallback. */
  public @Nullable CharSequence degraded() {
    return degraded;
  }

  /** Whether the answer is Checkgate's own, and not a validator's. */
  public boolean gatewayRefusal() {
    return gatewayRefusal;
  }

  /** The start of the answer's body. */
  public byte[] answer() {
    return answer;
  }

  /** A field of the HTTP/2 headers that ended the stream: trailers, or a trailers-only head. */
  public @Nullable String trailer(String name) {
    return trailers == null ? null : Objects.toString(trailers.get(name), null);
  }

  public @Nullable Failure failure() {
    return failure;
  }
}
