package dev.checkgate.transport;

import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.io.FlushBatcher;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpScheme;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2RemoteFlowController;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2EventAdapter;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersEncoder;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.UniformStreamByteDistributor;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import io.netty.util.concurrent.Promise;
import java.io.EOFException;
import java.net.ConnectException;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** An HTTP/2 connection on Netty's codec. Each exchange is one stream. */
final class Http2Connection extends Http2EventAdapter implements Connection {
  private static final int WINDOW_BYTES = 4 << 20;

  /** Far above what is passed on, because the codec ends the connection for a head beyond this. */
  private static final int CODEC_HEADER_BYTES = 8 * MAX_HEADER_BYTES;

  private final Channel channel;
  private final ConnectionListener pool;
  private final ConnectionHistory history;
  private final HttpScheme scheme;
  private final Promise<Void> ready;
  private final Http2ConnectionHandler codec;
  private final ChannelHandlerContext context;

  /** The streams whose answers are still wanted. */
  private final IntObjectMap<Exchange> exchanges = new IntObjectHashMap<>();

  private int nextStreamId = 1;
  private boolean closing;

  /** When a stream was last reset, unless the validator had already said that it would close. */
  private OptionalLong resetAt = OptionalLong.empty();

  /** Sends the preface. The pool gets the connection when the validator's settings have come. */
  static void start(Channel channel, ConnectionListener pool, boolean tls, Promise<Void> ready) {
    new Http2Connection(channel, pool, tls, ready).openWindow();
  }

  private Http2Connection(
      Channel channel, ConnectionListener pool, boolean tls, Promise<Void> ready) {
    this.channel = channel;
    this.pool = pool;
    this.history = new ConnectionHistory(System.nanoTime());
    this.scheme = tls ? HttpScheme.HTTPS : HttpScheme.HTTP;
    this.ready = ready;
    var connection = new DefaultHttp2Connection(false);
    // The default weighs stream priorities, and checks have none on the wire.
    connection
        .remote()
        .flowController(
            new DefaultHttp2RemoteFlowController(
                connection, new UniformStreamByteDistributor(connection)));
    this.codec =
        new Http2ConnectionHandlerBuilder()
            .connection(connection)
            // Indexing headers costs more than sending them, and some are credentials.
            .headerSensitivityDetector(Http2HeadersEncoder.ALWAYS_SENSITIVE)
            .frameListener(this)
            // It would refuse the spaces that Http2Heads trims before it validates.
            .validateHeaders(false)
            .initialSettings(
                new Http2Settings()
                    .pushEnabled(false)
                    .initialWindowSize(WINDOW_BYTES)
                    .maxHeaderListSize(CODEC_HEADER_BYTES))
            .gracefulShutdownTimeoutMillis(0)
            // Every early or malformed answer may take a reset, and must not cost the connection.
            .encoderEnforceMaxRstFramesPerWindow(0, 0)
            .build();
    codec.connection().addListener(this);
    channel.pipeline().addFirst(new FlushBatcher()).addLast(codec, new CloseOnError());
    this.context = channel.pipeline().context(codec);
    channel.closeFuture().addListener(closed -> onClosed());
  }

  private void openWindow() {
    try {
      codec
          .decoder()
          .flowController()
          .incrementWindowSize(codec.connection().connectionStream(), WINDOW_BYTES);
      channel.flush();
    } catch (Http2Exception impossible) {
      ready.tryFailure(impossible);
    }
  }

  @Override
  public ConnectionHistory history() {
    return history;
  }

  @Override
  public boolean isMultiplexed() {
    return true;
  }

  @Override
  public boolean isUsable() {
    return channel.isActive()
        && !codec.connection().goAwayReceived()
        && !codec.connection().goAwaySent();
  }

  @Override
  public boolean hasRoom() {
    return codec.connection().local().canOpenStream();
  }

  @Override
  public void write(Exchange exchange, FullHttpRequest request) {
    int id = nextStreamId;
    nextStreamId += 2;
    Http2Headers headers = Http2Heads.ofRequest(request, scheme);
    boolean empty = !request.content().isReadable();
    Throwable failure =
        codec.encoder().writeHeaders(context, id, headers, 0, empty, context.newPromise()).cause();
    if (failure != null) {
      request.release();
      pool.unanswered(this, exchange);
      boolean tooLarge = failure instanceof Http2Exception.HeaderListSizeException;
      exchange.onRefused(Outcome.refusal(tooLarge ? Cause.BAD_HEADERS : Cause.CONNECTION_CLOSED));
      return;
    }
    exchange.streamId = id;
    exchanges.put(id, exchange);
    if (empty) {
      request.release();
    } else {
      codec.encoder().writeData(context, id, request.content(), 0, true, context.newPromise());
    }
    channel.flush();
  }

  @Override
  public void abandon(Exchange unwanted) {
    exchanges.remove(unwanted.streamId);
    reset(unwanted.streamId);
    pool.unanswered(this, unwanted);
  }

  /** Runs after the frames that have already arrived, which may end the stream themselves. */
  private void reset(int id) {
    history.resets++;
    context
        .executor()
        .execute(
            () -> {
              if (codec.connection().stream(id) != null
                  && channel.isActive()
                  && pool.habits().allowsResets()) {
                if (!codec.connection().goAwayReceived()) {
                  resetAt = OptionalLong.of(System.nanoTime());
                }
                codec.resetStream(context, id, Http2Error.CANCEL.code(), context.newPromise());
                channel.flush();
              }
            });
  }

  @Override
  public void close() {
    if (!closing) {
      closing = true;
      context.executor().execute(channel::close); // After any resets.
    }
  }

  private void onClosed() {
    if (!closing) {
      resetAt.ifPresent(pool.habits()::noteDroppedAfterReset);
    }
    if (!codec.connection().goAwayReceived()) {
      pool.habits().noteClosedWithoutGoAway(history);
    }
  }

  @Override
  public void onSettingsRead(ChannelHandlerContext ignored, Http2Settings settings) {
    // After the rest of this read, which may hold a GOAWAY or further settings.
    context
        .executor()
        .execute(
            () -> {
              if (!isUsable() || (!ready.isDone() && !hasRoom())) {
                ready.tryFailure(new ConnectException("it takes no streams"));
              } else if (ready.trySuccess(null)) {
                pool.opened(this, codec.connection().local().maxActiveStreams());
              } else {
                pool.gainedRoom(this);
              }
            });
  }

  @Override
  public void onHeadersRead(
      ChannelHandlerContext ignored,
      int id,
      Http2Headers headers,
      int dependency,
      short weight,
      boolean exclusive,
      int padding,
      boolean last) {
    Exchange exchange = exchanges.get(id);
    if (exchange == null) {
      return;
    }
    boolean isHead = exchange.status == 0;
    int status;
    HttpHeaders fields;
    try {
      status = isHead ? Http2Heads.statusOf(headers) : exchange.status;
      fields = Http2Heads.fieldsOf(headers);
    } catch (IllegalArgumentException | TooLongFrameException malformed) {
      reset(id);
      fail(id, failed -> failed.onBroken(malformed));
      return;
    }
    if (isHead && status >= 200) {
      exchange.status = status;
      exchange.onHead(status, fields);
    }
    if (last && status >= 200) {
      finish(id, isHead ? EmptyHttpHeaders.INSTANCE : fields);
    }
  }

  @Override
  public int onDataRead(
      ChannelHandlerContext ignored, int id, ByteBuf data, int padding, boolean last) {
    int consumed = data.readableBytes() + padding;
    Exchange exchange = exchanges.get(id);
    if (exchange != null && exchange.status == 0) {
      reset(id);
      fail(id, failed -> failed.onBroken(new DecoderException("A body without a status")));
    } else if (exchange != null) {
      exchange.onData(data);
    }
    if (last) {
      finish(id, EmptyHttpHeaders.INSTANCE);
    }
    return consumed;
  }

  private void finish(int id, HttpHeaders trailers) {
    Exchange exchange = exchanges.remove(id);
    if (exchange != null) {
      // An answer may come before the validator has read the request, which then stays unread.
      if (codec.connection().stream(id).state().localSideOpen()) {
        reset(id);
      }
      pool.answered(this, exchange, trailers);
      exchange.onEnd(trailers);
    }
  }

  @Override
  public void onRstStreamRead(ChannelHandlerContext ignored, int id, long error) {
    Exchange exchange = exchanges.get(id);
    if (exchange == null || error != Http2Error.REFUSED_STREAM.code()) {
      return;
    }
    exchange.noteRefusedStream();
    // HAProxy also refuses a stream that its server has read, so only an unfinished one is safe.
    if (codec.connection().stream(id).state().localSideOpen()) {
      turnedAway(id, Outcome.refusal(Cause.STREAM_REFUSED));
    }
  }

  /** The validator has processed no stream beyond the last, and Netty is about to close those. */
  @Override
  public void onGoAwayReceived(int lastId, long error, ByteBuf debugData) {
    List<Integer> beyond = exchanges.keySet().stream().filter(id -> id > lastId).sorted().toList();
    int taken = lastId / 2 + lastId % 2;
    if (taken > 0 && !beyond.isEmpty()) {
      pool.habits().noteGoAwayAfter(taken);
    }
    Outcome.Refused refusal =
        Outcome.refusal(taken == 0 ? Cause.STREAM_REFUSED : Cause.CONNECTION_CLOSED);
    // A check may have brought about the error.
    boolean routine = error == Http2Error.NO_ERROR.code();
    if (routine) {
      beyond.forEach(id -> Objects.requireNonNull(exchanges.get(id)).noteRoutineGoAway());
    }
    beyond.forEach(id -> turnedAway(id, routine ? refusal : refusal.withoutFallback()));
  }

  /** A stream whose answer has begun was processed, whatever is said later. It ends as broken. */
  private void turnedAway(int id, Outcome.Refused refusal) {
    Exchange exchange = exchanges.get(id);
    if (exchange != null && exchange.status == 0) {
      fail(id, failed -> failed.onRefused(refusal));
    }
  }

  @Override
  public void onStreamClosed(Http2Stream stream) {
    if (exchanges.containsKey(stream.id())) {
      fail(
          stream.id(),
          failed -> failed.onBroken(new EOFException("The stream ended before its answer")));
    }
    pool.gainedRoom(this);
  }

  private void fail(int id, Consumer<Exchange> tell) {
    Exchange exchange = exchanges.remove(id);
    if (exchange != null) {
      pool.unanswered(this, exchange);
      // Later, because a resend must not open a stream while the codec is closing one.
      context.executor().execute(() -> tell.accept(exchange));
    }
  }

  /** The codec handles its own errors. Closing fails the streams. */
  private final class CloseOnError extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext ignored, Throwable cause) {
      ready.tryFailure(cause);
      channel.close();
    }
  }
}
