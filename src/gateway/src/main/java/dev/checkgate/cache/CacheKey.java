package dev.checkgate.cache;

import static io.netty.handler.codec.http.HttpHeaderNames.VIA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.check.Call;
import dev.checkgate.check.Request;
import dev.checkgate.protocol.Grpc;
import dev.checkgate.protocol.PerCallHeaders;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * The SHA-256 of a request as it is sent on. Nothing is normalised, and each part has its length
 * before it, so two requests have one key only if a validator could not tell them apart.
 */
record CacheKey(long first, long second, long third, long fourth) {
  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(CacheKey::newDigest);

  static CacheKey of(Call call) {
    Request request = call.request();
    var head = new StringBuilder(512).append(Grpc.isSpokenBy(call) ? 'g' : 'h');
    add(head, request.method().name());
    add(head, request.path());
    add(head, request.subpath());
    add(head, request.query() == null ? "" : "?" + request.query());
    for (var entries = request.headers().iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      if (!PerCallHeaders.include(entry.getKey()) && !VIA.contentEqualsIgnoreCase(entry.getKey())) {
        add(head, entry.getKey());
        add(head, entry.getValue());
      }
    }
    MessageDigest digest = SHA_256.get();
    digest.update(head.append('.').toString().getBytes(UTF_8));
    ByteBuffer hash = ByteBuffer.wrap(digest.digest(request.body()));
    return new CacheKey(hash.getLong(), hash.getLong(), hash.getLong(), hash.getLong());
  }

  private static void add(StringBuilder head, CharSequence part) {
    head.append(part.length()).append(':').append(part);
  }

  /**
   * The first digest has the JDK read its security settings from disk, which no event loop may do.
   */
  static void load() {
    SHA_256.get().reset();
  }

  private static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
