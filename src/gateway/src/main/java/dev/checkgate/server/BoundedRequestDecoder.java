package dev.checkgate.server;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.io.HeaderSizes;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestDecoder;
import java.util.List;

/**
 * Netty's HTTP/1.1 request decoder, with a bound on what an unfinished head or trailer may hold.
 * Each short header line takes some 25 times its size on the heap, and Reactor Netty's own codec
 * cannot be given such a bound. This decoder stands before that codec, which passes decoded
 * messages through.
 */
final class BoundedRequestDecoder extends HttpRequestDecoder {
  /** More than a check may have, so that a few too many get a refusal that says so. */
  private static final int MAX_LINES = 128;

  private final Fields fields;
  private final HeldMemory unfinished;
  private long charged;

  static BoundedRequestDecoder create(
      Channel channel, TrafficServer.Options options, MemoryBudget budget) {
    var fields = new Fields();
    var config =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(TrafficServer.MAX_TARGET_BYTES)
            .setMaxHeaderSize(options.maxHeaderBytes())
            .setHeadersFactory(fields)
            .setTrailersFactory(fields);
    return new BoundedRequestDecoder(
        config, fields, new HeldMemory(channel, budget, options.uploadTimeout()));
  }

  private BoundedRequestDecoder(HttpDecoderConfig config, Fields fields, HeldMemory unfinished) {
    super(config);
    this.fields = fields;
    this.unfinished = unfinished;
  }

  @Override
  protected HttpMessage createMessage(String[] requestLine) throws Exception {
    fields.bytes += requestLine[1].length();
    return super.createMessage(requestLine);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    super.decode(context, in, out);
    // After a failure the connection is of no more use, so its clock runs on.
    if (!out.isEmpty() && ((HttpObject) out.get(out.size() - 1)).decoderResult().isSuccess()) {
      // What was held is now part of a message, and its exchange is charged for it.
      fields.lines = 0;
      fields.bytes = 0;
      charged = 0;
      unfinished.release();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
    super.channelRead(context, message);
    long held = context.isRemoved() ? 0 : fields.bytes + actualReadableBytes();
    if (held > charged) {
      if (!unfinished.tryHold(held - charged)) {
        context.close();
      }
      charged = held;
    }
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) throws Exception {
    unfinished.release();
    super.handlerRemoved0(context);
  }

  /** Makes validating headers that count what is added to them. */
  private static final class Fields implements HttpHeadersFactory {
    int lines;
    long bytes;

    @Override
    public HttpHeaders newHeaders() {
      return new DefaultHttpHeaders() {
        @Override
        public HttpHeaders add(CharSequence name, Object value) {
          if (++lines > MAX_LINES) {
            throw new DecoderException("There are too many header lines");
          }
          bytes += HeaderSizes.HEAP_OVERHEAD + name.length() + value.toString().length();
          return super.add(name, value);
        }
      };
    }

    @Override
    public HttpHeaders newEmptyHeaders() {
      return newHeaders();
    }
  }
}
