package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.VIA;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.ReadOnlyHttpHeaders;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import reactor.netty.http.server.HttpServerRequest;

/** Which headers cross the gateway, and what it adds. */
final class HeaderRules {
  static final AsciiString REQUEST_ID = AsciiString.cached("x-request-id");

  private static final AsciiString FORWARDED_FOR = AsciiString.cached("x-forwarded-for");
  private static final AsciiString FORWARDED_PROTO = AsciiString.cached("x-forwarded-proto");
  private static final AsciiString FORWARDED_HOST = AsciiString.cached("x-forwarded-host");

  /** The gateway writes these itself, from what the caller sent. Used as a set. */
  private static final HttpHeaders REWRITTEN =
      new DefaultHttpHeaders().add(FORWARDED_FOR, "").add(VIA, "").add(REQUEST_ID, "");

  /** Hop-by-hop headers, framing, and the notes that Netty's HTTP/2 codec leaves. Used as a set. */
  private static final HttpHeaders THIS_HOP_ONLY = new DefaultHttpHeaders();

  static {
    String names =
        """
        connection keep-alive proxy-connection proxy-authenticate proxy-authorization te trailer
        upgrade http2-settings expect transfer-encoding content-length
        x-http2-stream-id x-http2-scheme x-http2-path x-http2-protocol
        """;
    names
        .lines()
        .flatMap(Pattern.compile(" ")::splitAsStream)
        .forEach(name -> THIS_HOP_ONLY.add(name, ""));
  }

  private HeaderRules() {}

  static String requestId(HttpHeaders headers) {
    String given = headers.get(REQUEST_ID);
    if (given != null && !given.isEmpty()) {
      return given;
    }
    // Not UUID.randomUUID(): its SecureRandom may block.
    var random = ThreadLocalRandom.current();
    long version4 = (random.nextLong() & ~0xF000L) | 0x4000L;
    return new UUID(version4, (random.nextLong() >>> 2) | Long.MIN_VALUE).toString();
  }

  static ReadOnlyHttpHeaders towardsValidator(HttpServerRequest request, String requestId) {
    HttpHeaders given = request.requestHeaders();
    List<CharSequence> pairs = new ArrayList<>(2 * given.size() + 10);
    copyEndToEnd(
        given,
        (name, value) -> {
          if (!REWRITTEN.contains(name)) {
            pairs.add(name);
            pairs.add(value);
          }
        });
    String host = given.get(HOST);
    if (host != null && !given.contains(FORWARDED_HOST)) {
      Collections.addAll(pairs, FORWARDED_HOST, host);
    }
    if (!given.contains(FORWARDED_PROTO)) {
      Collections.addAll(pairs, FORWARDED_PROTO, request.connectionScheme());
    }
    if (request.connectionRemoteAddress() instanceof InetSocketAddress caller) {
      String address = NetUtil.toAddressString(caller.getAddress());
      Collections.addAll(pairs, FORWARDED_FOR, appended(given, FORWARDED_FOR, address));
    }
    var version = request.version();
    String via =
        version.majorVersion() == 2
            ? "2 checkgate"
            : version.minorVersion() == 0 ? "1.0 checkgate" : "1.1 checkgate";
    Collections.addAll(pairs, VIA, appended(given, VIA, via), REQUEST_ID, requestId);
    return new ReadOnlyHttpHeaders(false, pairs.toArray(CharSequence[]::new));
  }

  static void copyEndToEnd(HttpHeaders from, BiConsumer<CharSequence, CharSequence> to) {
    boolean namesMore = from.contains(CONNECTION);
    for (var entries = from.iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      CharSequence name = entry.getKey();
      if (!THIS_HOP_ONLY.contains(name)
          && !(namesMore && from.containsValue(CONNECTION, name, true))) {
        to.accept(name, entry.getValue());
      }
    }
  }

  private static String appended(HttpHeaders headers, AsciiString name, String value) {
    return headers.contains(name) ? String.join(", ", headers.getAll(name)) + ", " + value : value;
  }
}
