package dev.checkgate.check;

import io.netty.handler.codec.http.HttpHeaders;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The operator's headers for every call to a validator. Their values may be credentials. */
public final class FixedHeaders {
  public static final FixedHeaders NONE = new FixedHeaders(Map.of());

  private final Map<String, String> values;
  private final Set<String> names;

  /**
   * @param values valid names and values
   */
  public FixedHeaders(Map<String, String> values) {
    this.values = Map.copyOf(values);
    this.names = values.keySet().stream().map(FixedHeaders::canonical).collect(Collectors.toSet());
  }

  /** To CGI, WSGI and PHP servers, X_Api_Key or X.Api.Key is the same as X-Api-Key. */
  public static String canonical(String name) {
    return name.toLowerCase(Locale.ROOT).replace('_', '-').replace('.', '-');
  }

  /** Sets them, in place of any that a validator could take for one of them. */
  public void setOn(HttpHeaders headers) {
    if (values.isEmpty()) {
      return;
    }
    for (String name : headers.names()) {
      if (names.contains(canonical(name))) {
        headers.remove(name);
      }
    }
    values.forEach(headers::set);
  }
}
