package dev.checkgate.route;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.protocol.PerCallHeaders;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which of a check's headers a validator gets. */
public final class ForwardedHeaders {
  public static final String ANY = "*";

  /** Without these, a validator could misread the body. */
  private static final List<String> OF_THE_BODY =
      List.of(
          "content-type",
          "content-encoding",
          "content-language",
          "content-digest",
          "grpc-encoding");

  public static final ForwardedHeaders ALL = new ForwardedHeaders(List.of(ANY));

  /** Used as a set. Null if all pass. */
  private final @Nullable HttpHeaders listed;

  /**
   * @param names valid names of headers, or {@link #ANY}
   */
  public ForwardedHeaders(Collection<String> names) {
    HttpHeaders set = new DefaultHttpHeaders();
    names.forEach(name -> set.add(name, ""));
    OF_THE_BODY.forEach(name -> set.add(name, ""));
    listed = names.contains(ANY) ? null : set;
  }

  Call filter(Call call) {
    HttpHeaders names = listed;
    return names == null
        ? call
        : call.with(
            call.request().keeping(name -> names.contains(name) || PerCallHeaders.include(name)));
  }

  Checker before(Checker next) {
    return listed == null ? next : call -> next.check(filter(call));
  }
}
