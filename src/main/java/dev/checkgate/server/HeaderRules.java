package dev.checkgate.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.VIA;

import dev.checkgate.check.Outcome;
import dev.checkgate.check.Reason;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import reactor.netty.http.server.HttpServerRequest;

/** Which headers cross the gateway, and what it adds. */
final class HeaderRules {
  static final AsciiString REQUEST_ID = AsciiString.cached("x-request-id");

  static final Outcome BAD_DEADLINE =
      new Outcome.Refused(
          Reason.BAD_REQUEST,
          "X-Timeout-Ms and x-envoy-expected-rq-timeout-ms must be numbers of milliseconds.");

  private static final AsciiString FORWARDED_FOR = AsciiString.cached("x-forwarded-for");
  private static final AsciiString FORWARDED_HOST = AsciiString.cached("x-forwarded-host");
  private static final AsciiString[] DEADLINES = {
    AsciiString.cached("x-timeout-ms"), AsciiString.cached("x-envoy-expected-rq-timeout-ms")
  };
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+(\\.\\d*)?");

  /** The codec has validated whatever is copied. */
  private static final HttpHeadersFactory UNCHECKED =
      DefaultHttpHeadersFactory.headersFactory().withValidation(false);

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

  /** The shortest time that the caller's deadline headers allow, or -1 if one is not a number. */
  static long callersLimitNanos(HttpHeaders headers) {
    long limit = Long.MAX_VALUE;
    for (AsciiString name : DEADLINES) {
      for (var values = headers.valueStringIterator(name); values.hasNext(); ) {
        for (String value : values.next().split(",", -1)) {
          if (!NUMBER.matcher(value.strip()).matches()) {
            return -1;
          }
          long millis = (long) Math.max(0, Double.parseDouble(value));
          // To Envoy, zero means no timeout.
          if (millis > 0 || !name.equals(DEADLINES[1])) {
            limit = Math.min(limit, TimeUnit.MILLISECONDS.toNanos(millis));
          }
        }
      }
    }
    return limit;
  }

  static HttpHeaders towardsValidator(HttpServerRequest request, String requestId) {
    HttpHeaders headers = UNCHECKED.newHeaders();
    copyEndToEnd(request.requestHeaders(), headers);
    String host = headers.get(HOST);
    if (host != null && !headers.contains(FORWARDED_HOST)) {
      headers.add(FORWARDED_HOST, host);
    }
    if (request.connectionRemoteAddress() instanceof InetSocketAddress caller) {
      append(headers, FORWARDED_FOR, NetUtil.toAddressString(caller.getAddress()));
    }
    var version = request.version();
    append(
        headers,
        VIA,
        version.majorVersion() == 2
            ? "2 checkgate"
            : version.minorVersion() == 0 ? "1.0 checkgate" : "1.1 checkgate");
    return headers.set(REQUEST_ID, requestId);
  }

  static void copyEndToEnd(HttpHeaders from, HttpHeaders to) {
    boolean namesMore = from.contains(CONNECTION);
    for (var entries = from.iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      CharSequence name = entry.getKey();
      if (!THIS_HOP_ONLY.contains(name)
          && !(namesMore && from.containsValue(CONNECTION, name, true))) {
        to.add(name, entry.getValue());
      }
    }
  }

  /** About the heap that the headers take. A short one is mostly the objects that hold it. */
  static int byteCount(HttpHeaders headers) {
    int count = 0;
    for (var entries = headers.iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      count += 128 + entry.getKey().length() + entry.getValue().length();
    }
    return count;
  }

  private static void append(HttpHeaders headers, AsciiString name, String value) {
    headers.set(
        name,
        headers.contains(name) ? String.join(", ", headers.getAll(name)) + ", " + value : value);
  }
}
