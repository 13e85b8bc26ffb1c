package dev.checkgate.route;

import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The methods that a route takes.
 *
 * @param listed those that the operator named, or the usual ones if any is taken
 */
public record Methods(List<HttpMethod> listed, boolean any) {
  private static final Pattern NAME = Pattern.compile("[A-Z][A-Z_-]*");

  /** A server answers these with the request's headers, which may hold the operator's key. */
  private static final Set<String> ECHOING = Set.of("TRACE", "TRACK");

  public static final Methods ANY =
      new Methods(
          List.of(
              HttpMethod.GET,
              HttpMethod.HEAD,
              HttpMethod.POST,
              HttpMethod.PUT,
              HttpMethod.PATCH,
              HttpMethod.DELETE,
              HttpMethod.OPTIONS),
          true);

  /**
   * Reads a methods setting, in any letter case.
   *
   * @throws IllegalArgumentException with the rest of a sentence about the setting
   */
  public static Methods parse(List<String> given) {
    List<String> names =
        given.stream().map(name -> name.strip().toUpperCase(Locale.ROOT)).distinct().toList();
    if (names.equals(List.of("*"))) {
      return ANY;
    }
    if (names.isEmpty() || !names.stream().allMatch(NAME.asMatchPredicate())) {
      throw new IllegalArgumentException("must be a list such as GET,POST, or * alone");
    }
    if (names.contains("CONNECT")) {
      throw new IllegalArgumentException("must not have CONNECT, because a tunnel is not a check");
    }
    return new Methods(names.stream().map(HttpMethod::valueOf).toList(), false);
  }

  public boolean allow(HttpMethod method) {
    // Some servers would read "delete" as DELETE, though a blocking check had not.
    return listed.contains(method)
        || (any
            && NAME.matcher(method.name()).matches()
            && !method.equals(HttpMethod.CONNECT)
            && !ECHOING.contains(method.name()));
  }

  public boolean echoHeaders() {
    return listed.stream().map(HttpMethod::name).anyMatch(ECHOING::contains);
  }

  /** The value of a 405's Allow header. */
  public String asHeader() {
    return listed.stream().map(HttpMethod::name).collect(Collectors.joining(", "));
  }

  @Override
  public String toString() {
    return any ? "*" : asHeader();
  }
}
