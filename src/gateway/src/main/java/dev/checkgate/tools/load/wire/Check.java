package dev.checkgate.tools.load.wire;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.transport.Exchange;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One check, from the moment it is due until it ends, which it does exactly once. */
public final class Check extends Exchange implements Comparable<Check> {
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

  private final Client client;
  private final long due;
  private final int part;
  private final Consumer<Check> whenEnded;
  private boolean sent;
  private long sentAt;
  private boolean streamRefused;
  private boolean sendAgain;
  private int answerStatus;
  private HttpHeaders head = EmptyHttpHeaders.INSTANCE;
  private byte[] answer = EMPTY;
  private HttpHeaders trailers = EmptyHttpHeaders.INSTANCE;
  private @Nullable Failure failure;
  private boolean ended;

  Check(Client client, long due, int part, Consumer<Check> whenEnded) {
    this.client = client;
    this.due = due;
    this.part = part;
    this.whenEnded = whenEnded;
  }

  @Override
  protected FullHttpRequest request(boolean http2, long excusedWaitNanos) {
    sent = true;
    sentAt = System.nanoTime();
    return client.nextRequest(part, http2);
  }

  @Override
  protected void onHead(int status, HttpHeaders headers) {
    answerStatus = status;
    head = headers;
  }

  @Override
  protected void onData(ByteBuf data) {
    int had = answer.length;
    int more = Math.min(data.readableBytes(), MAX_KEPT_BYTES - had);
    if (more > 0) {
      answer = Arrays.copyOf(answer, had + more);
      data.getBytes(data.readerIndex(), answer, had, more);
    }
  }

  @Override
  protected void onEnd(HttpHeaders last) {
    trailers = last.isEmpty() && answer.length == 0 ? head : last;
    end(null);
  }

  @Override
  protected void noteRefusedStream() {
    streamRefused = true;
  }

  @Override
  protected void noteRoutineGoAway() {
    sendAgain = true;
  }

  @Override
  protected void onRefused(Outcome.Refused refusal) {
    if (sendAgain && !ended) {
      sendAgain = false;
      sent = false;
      client.pool.add(this);
    } else if (sent) {
      endBroken();
    } else {
      end(refusal.cause() == Cause.DESCRIPTORS ? Failure.NO_SOCKET : Failure.UNREACHABLE);
    }
  }

  @Override
  protected void onBroken(Throwable cause) {
    endBroken();
  }

  private void endBroken() {
    end(streamRefused ? Failure.REFUSED_STREAM : Failure.CONNECTION_LOST);
  }

  /** Stops waiting, and tells the target so as a real caller would. */
  public void giveUp() {
    cancel(sent ? Failure.NO_ANSWER : Failure.NOT_SENT);
  }

  public void interrupt() {
    cancel(Failure.INTERRUPTED);
  }

  private void cancel(Failure why) {
    if (!ended) {
      end(why);
      client.pool.cancel(this);
    }
  }

  private void end(@Nullable Failure why) {
    if (!ended) {
      ended = true;
      failure = why;
      whenEnded.accept(this);
      // It may stay in the generator's queue for long, behind one that is still open.
      head = EmptyHttpHeaders.INSTANCE;
      answer = EMPTY;
      trailers = EmptyHttpHeaders.INSTANCE;
    }
  }

  /** One that is sent again goes ahead of those that fell due after it. */
  @Override
  public int compareTo(Check other) {
    return Long.signum(due - other.due);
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
    return sent ? sentAt : otherwise;
  }

  public boolean ended() {
    return ended;
  }

  public int status() {
    return answerStatus;
  }

  /** The reason that a gateway gave for answering with its fallback. */
  public @Nullable String degraded() {
    return head.get("checkgate-degraded");
  }

  /** Whether the answer is Checkgate's own, and not a validator's. */
  public boolean gatewayRefusal() {
    return head.get("proxy-status", "").startsWith("checkgate;");
  }

  /** The start of the answer's body. */
  public byte[] answer() {
    return answer;
  }

  /** A field of the HTTP/2 headers that ended the stream: trailers, or a trailers-only head. */
  public @Nullable String trailer(String name) {
    return trailers.get(name);
  }

  public @Nullable Failure failure() {
    return failure;
  }
}
