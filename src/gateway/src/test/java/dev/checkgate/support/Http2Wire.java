package dev.checkgate.support;

import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static io.netty.handler.codec.http2.Http2FrameTypes.SETTINGS;
import static io.netty.handler.codec.http2.Http2FrameTypes.WINDOW_UPDATE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.DefaultHttp2HeadersEncoder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.netty.handler.codec.http2.Http2Headers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.function.Predicate;

/** One end of an h2c connection, frame by frame. */
public final class Http2Wire implements AutoCloseable {
  private static final String PREFACE = "PRI * HTTP/2.0\n\nSM\n\n";
  private static final int END_STREAM = 1;
  private static final int ACK = 1;
  private static final int END_HEADERS = 4;

  /** A frame; {@code headers} is null unless it is a HEADERS frame. */
  public record Frame(int type, int flags, int stream, byte[] payload, Http2Headers headers) {
    public boolean endsStream() {
      return (type == DATA || type == HEADERS) && (flags & END_STREAM) != 0;
    }

    public int intAt(int offset) {
      return ByteBuffer.wrap(payload).getInt(offset);
    }
  }

  /** Some calls on this wire. */
  public interface Frames {
    void send() throws IOException;
  }

  private final Wire wire;
  private ByteArrayOutputStream batch;
  private final DefaultHttp2HeadersEncoder encoder = new DefaultHttp2HeadersEncoder();
  private final DefaultHttp2HeadersDecoder decoder = new DefaultHttp2HeadersDecoder(false, 1 << 16);

  private Http2Wire(Wire wire) throws IOException {
    this.wire = wire;
    write(SETTINGS, 0, 0, new byte[0]);
  }

  public static Http2Wire to(int port) throws IOException {
    var caller = new Http2Wire(Wire.to(port).send(PREFACE));
    caller.until(frame -> frame.type == SETTINGS);
    return caller;
  }

  public static Http2Wire accept(ServerSocket listener) throws IOException {
    Wire wire = Wire.accept(listener);
    wire.in.skipNBytes(24);
    return new Http2Wire(wire);
  }

  /** Opens a POST to /check. More headers are names and values in turn. */
  public Http2Wire open(int stream, String... more) throws IOException {
    Http2Headers headers =
        new DefaultHttp2Headers(false)
            .method("POST")
            .scheme("http")
            .authority("gateway")
            .path("/check");
    return headers(stream, 0, headers, more);
  }

  public Http2Wire status(int stream, int status, String... more) throws IOException {
    return headers(
        stream, 0, new DefaultHttp2Headers(false).status(Integer.toString(status)), more);
  }

  public Http2Wire data(int stream, String text) throws IOException {
    return write(DATA, 0, stream, text.getBytes(UTF_8));
  }

  public Http2Wire end(int stream, String text) throws IOException {
    return write(DATA, END_STREAM, stream, text.getBytes(UTF_8));
  }

  public Http2Wire reset(int stream, Http2Error error) throws IOException {
    return write(RST_STREAM, 0, stream, ByteBuffer.allocate(4).putInt((int) error.code()).array());
  }

  public Http2Wire goAway(int lastStream) throws IOException {
    return goAway(lastStream, Http2Error.NO_ERROR);
  }

  public Http2Wire goAway(int lastStream, Http2Error error) throws IOException {
    return write(
        GO_AWAY,
        0,
        0,
        ByteBuffer.allocate(8).putInt(lastStream).putInt((int) error.code()).array());
  }

  /** Ends a stream with trailers, given as names and values in turn. */
  public Http2Wire trailers(int stream, String... fields) throws IOException {
    return headers(stream, END_STREAM, new DefaultHttp2Headers(false), fields);
  }

  public Http2Wire openWindow() throws IOException {
    return write(WINDOW_UPDATE, 0, 0, ByteBuffer.allocate(4).putInt(1 << 30).array());
  }

  /** Sends the frames in one write, so that the peer reads them in one turn. */
  public void atOnce(Frames frames) throws IOException {
    var gathered = new ByteArrayOutputStream();
    batch = gathered;
    frames.send();
    batch = null;
    wire.send(gathered.toByteArray());
  }

  /** Reads frames until one fits. */
  public Frame until(Predicate<Frame> wanted) throws IOException {
    while (true) {
      int lengthAndType = wire.in.readInt();
      int type = lengthAndType & 0xFF;
      int flags = wire.in.readUnsignedByte();
      int stream = wire.in.readInt();
      byte[] payload = wire.in.readNBytes(lengthAndType >>> 8);
      if (type == SETTINGS && flags != ACK) {
        write(SETTINGS, ACK, 0, new byte[0]);
      }
      var frame =
          new Frame(
              type,
              flags,
              stream,
              payload,
              type == HEADERS ? decode(stream, flags, payload) : null);
      if (wanted.test(frame)) {
        return frame;
      }
    }
  }

  public int statusOf(int stream) throws IOException {
    return Integer.parseInt(
        until(frame -> frame.stream == stream && frame.type == HEADERS)
            .headers
            .status()
            .toString());
  }

  private Http2Headers decode(int stream, int flags, byte[] block) throws IOException {
    int priorityBytes = (flags & 0x20) == 0 ? 0 : 5;
    try {
      return decoder.decodeHeaders(stream, Unpooled.wrappedBuffer(block).skipBytes(priorityBytes));
    } catch (Http2Exception malformed) {
      throw new IOException(malformed);
    }
  }

  private Http2Wire headers(int stream, int flags, Http2Headers headers, String... more)
      throws IOException {
    for (int i = 0; i < more.length; i += 2) {
      headers.set(more[i], more[i + 1]);
    }
    var block = Unpooled.wrappedBuffer(new byte[1 << 16]).clear();
    try {
      encoder.encodeHeaders(stream, headers, block);
    } catch (Http2Exception malformed) {
      throw new IOException(malformed);
    }
    for (int type = HEADERS; block.isReadable(); type = Http2FrameTypes.CONTINUATION) {
      byte[] part = ByteBufUtil.getBytes(block.readSlice(Math.min(16_384, block.readableBytes())));
      write(
          type,
          (type == HEADERS ? flags : 0) | (block.isReadable() ? 0 : END_HEADERS),
          stream,
          part);
    }
    return this;
  }

  private Http2Wire write(int type, int flags, int stream, byte[] payload) throws IOException {
    byte[] frame =
        ByteBuffer.allocate(9 + payload.length)
            .putInt(payload.length << 8 | type)
            .put((byte) flags)
            .putInt(stream)
            .put(payload)
            .array();
    if (batch == null) {
      wire.send(frame);
    } else {
      batch.writeBytes(frame);
    }
    return this;
  }

  @Override
  public void close() throws IOException {
    wire.close();
  }
}
