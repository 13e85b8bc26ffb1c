package dev.checkgate.check;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.ReadOnlyHttpHeaders;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a caller sent, as a validator is to receive it.
 *
 * @param path as the caller wrote it, still encoded
 * @param subpath what follows the route's prefix in that path; empty for an exact path
 * @param query as the caller wrote it
 * @param headers the end-to-end headers, in Netty's type so that no hop converts them
 * @param fixedHeaders those of the settings that admitted the check, whatever is reloaded later
 */
public record Request(
    String id,
    HttpMethod method,
    String path,
    String subpath,
    @Nullable String query,
    ReadOnlyHttpHeaders headers,
    FixedHeaders fixedHeaders,
    byte[] body) {

  public Request with(FixedHeaders others) {
    return new Request(id, method, path, subpath, query, headers, others, body);
  }

  /** A copy in which this header replaces any of the same name. */
  public Request withHeader(CharSequence name, CharSequence value) {
    return keeping(other -> !AsciiString.contentEqualsIgnoreCase(other, name), name, value);
  }

  /** A copy with only the headers whose names pass, and then these names and values. */
  public Request keeping(Predicate<CharSequence> passes, CharSequence... more) {
    List<CharSequence> pairs = new ArrayList<>();
    for (var entries = headers.iteratorCharSequence(); entries.hasNext(); ) {
      var entry = entries.next();
      if (passes.test(entry.getKey())) {
        Collections.addAll(pairs, entry.getKey(), entry.getValue());
      }
    }
    Collections.addAll(pairs, more);
    var changed = new ReadOnlyHttpHeaders(false, pairs.toArray(CharSequence[]::new));
    return new Request(id, method, path, subpath, query, changed, fixedHeaders, body);
  }
}
