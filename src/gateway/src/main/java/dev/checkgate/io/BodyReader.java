package dev.checkgate.io;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Protocol;
import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.DecoderException;
import java.util.Arrays;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gathers a request or an answer into an array, under the size limit and the memory budget. Pooled
 * buffers are released here and go no further, so no later stage can leak one.
 */
public final class BodyReader {
  public static final byte[] EMPTY = new byte[0];

  private final long declared;
  private final int limit;
  private final Protocol protocol;
  private final MemoryBudget.Account memory;
  private byte[] bytes = EMPTY;
  private int size;

  /**
   * @param declared the Content-Length, or -1
   */
  public BodyReader(long declared, int limit, Protocol protocol, MemoryBudget.Account memory) {
    this.protocol = protocol;
    this.declared = declared;
    this.limit = limit;
    this.memory = memory;
  }

  /** Emits the whole body, or fails with a {@link RefusedException}. A reader is used once. */
  public Mono<byte[]> collect(Flux<DataBuffer> chunks) {
    if (isTooLarge()) {
      return Mono.error(tooLarge(limit));
    }
    return chunks.collect(() -> this, BodyReader::append).map(BodyReader::whole);
  }

  /** Whether the declared length is over the limit. */
  public boolean isTooLarge() {
    return declared > limit;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Whether the body has announced its length and has reached it, so that only its end is due. */
  public boolean holdsWholeMessage() {
    return size == protocol.announcedLength(bytes, size);
  }

  private void append(DataBuffer chunk) {
    try {
      append(NettyDataBufferFactory.toByteBuf(chunk));
    } finally {
      DataBufferUtils.release(chunk);
    }
  }

  /** Copies the chunk, or throws a {@link RefusedException}. */
  public void append(ByteBuf chunk) {
    int length = chunk.readableBytes();
    makeRoom((long) size + length);
    chunk.getBytes(chunk.readerIndex(), bytes, size, length);
    size += length;
    long announced = protocol.announcedLength(bytes, size);
    if (announced > limit) {
      throw tooLarge(limit);
    }
    if (announced >= 0 && size > announced) {
      throw new RefusedException(Cause.STREAMING);
    }
  }

  /** Grows with the bytes that arrive: merely announcing a large body reserves nothing. */
  private void makeRoom(long needed) {
    if (needed <= bytes.length) {
      return;
    }
    if (needed > limit) {
      throw tooLarge(limit);
    }
    long most = declared >= needed ? declared : limit;
    int capacity = (int) Math.min(most, Math.max(needed, 2L * bytes.length));
    if (!memory.tryCharge(capacity - bytes.length)) {
      throw new RefusedException(Cause.MEMORY);
    }
    bytes = Arrays.copyOf(bytes, capacity);
  }

  /** Throws a {@link DecoderException} if it does not have its declared length. */
  public byte[] whole() {
    // An HTTP/2 stream can end in good order at any length.
    if (declared >= 0 && size != declared) {
      throw new DecoderException("The body does not have its Content-Length");
    }
    byte[] body = size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
    discard();
    return body;
  }

  /** Lets go of the bytes. The reader may stay reachable after its account has been closed. */
  public void discard() {
    bytes = EMPTY;
    size = 0;
  }

  private static RefusedException tooLarge(int limit) {
    return new RefusedException(Cause.LARGE_BODY, "The body is over " + limit + " bytes.");
  }
}
