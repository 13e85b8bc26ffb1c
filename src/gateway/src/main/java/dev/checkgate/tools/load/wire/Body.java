package dev.checkgate.tools.load.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.checkgate.protocol.Grpc;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;

/** The bytes of a check. */
public final class Body {
  private static final int STANDARD_BYTES = 8192;
  private static final int SERIAL_DIGITS = 12;

  private final byte[] bytes;
  private final int serialEnd;
  private final long distinct;
  private long serial;

  private Body(byte[] bytes, int serialEnd, long distinct) {
    this.distinct = distinct;
    this.bytes = bytes;
    this.serialEnd = serialEnd;
  }

  /** The same bytes for every check. */
  static Body of(byte[] bytes) {
    return new Body(bytes, 0, 1);
  }

  /** The same length-prefixed gRPC message for every check. */
  static Body grpcFrame(byte[] message) {
    return of(Grpc.frame(message));
  }

  /** About 8 KB of JSON. Each has its own request_id, so no cache helps. */
  static Body standard() {
    String run = Integer.toHexString(ThreadLocalRandom.current().nextInt());
    String head = "{\"request_id\":\"load-" + run + "-" + "0".repeat(SERIAL_DIGITS);
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    var json = new StringJoiner(",", head + "\",\"issued_at\":\"" + now + "\",\"items\":[", "]}");
    for (int id = 1; json.length() < STANDARD_BYTES; id++) {
      json.add(
          "{\"id\":"
              + id
              + ",\"code\":\"ITEM-"
              + (1000 + id)
              + "\",\"value\":"
              + id * 1.5
              + ",\"note\":\"A synthetic item from the load command of Checkgate.\"}");
    }
    return new Body(json.toString().getBytes(US_ASCII), head.length(), Long.MAX_VALUE);
  }

  /** The standard body, with only so many ids, which take turns. */
  public Body repeatingAfter(int count) {
    return new Body(bytes, serialEnd, count);
  }

  int length() {
    return bytes.length;
  }

  ByteBuf next(ByteBufAllocator allocator) {
    ByteBuf buffer = allocator.ioBuffer(bytes.length).writeBytes(bytes);
    if (serialEnd > 0) {
      String digits = Long.toString(serial++ % distinct + 1);
      buffer.setCharSequence(serialEnd - digits.length(), digits, US_ASCII);
    }
    return buffer;
  }
}
