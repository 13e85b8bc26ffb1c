package dev.checkgate.io;

import io.netty.handler.codec.http.HttpHeaders;

/**
 * How large a set of headers is. A short header is mostly overhead, on the wire and on the heap.
 */
public final class HeaderSizes {
  /** About the objects that hold one header. */
  public static final int HEAP_OVERHEAD = 128;

  private static final int HTTP2_OVERHEAD = 32;

  private HeaderSizes() {}

  /** As HTTP/2 counts it against a limit. */
  public static int onTheWire(HttpHeaders headers) {
    return sum(headers, HTTP2_OVERHEAD);
  }

  public static int onTheHeap(HttpHeaders headers) {
    return sum(headers, HEAP_OVERHEAD);
  }

  private static int sum(HttpHeaders headers, int overhead) {
    int bytes = 0;
    for (var entries = headers.iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      bytes += overhead + entry.getKey().length() + entry.getValue().length();
    }
    return bytes;
  }
}
