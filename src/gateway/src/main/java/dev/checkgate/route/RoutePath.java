package dev.checkgate.route;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/**
 * The paths that a route serves: one exact path, or a prefix and everything under it.
 *
 * @param base the path, or the prefix without its {@code /**}
 */
public record RoutePath(String base, boolean isPrefix) {
  /** This path is the gateway's own, whatever the routes are. */
  public static final String HEALTH = "/healthz";

  private static final String ANYTHING = "/**";
  private static final Pattern PLAIN =
      Pattern.compile("(?:/(?:[\\w\\-.~!$&'()+,;=:@]|%\\p{XDigit}{2})*+)*+");

  /**
   * Reads a path setting.
   *
   * @throws IllegalArgumentException with the rest of a sentence about the setting
   */
  public static RoutePath parse(String text) {
    boolean isPrefix = text.endsWith(ANYTHING);
    String base = isPrefix ? text.substring(0, text.length() - ANYTHING.length()) : text;
    if (text.isEmpty() || !PLAIN.matcher(base).matches() || (isPrefix && base.endsWith("/"))) {
      throw new IllegalArgumentException(
          "must be a plain path that starts with a slash, or a prefix such as /policy/** or /**");
    }
    if (text.equals(HEALTH)) {
      throw new IllegalArgumentException("must not be /healthz, which is the gateway's own");
    }
    return new RoutePath(base, isPrefix);
  }

  /** The segments of the base, decoded. Two paths with equal segments are the same path. */
  public List<String> segments() {
    return Stream.of(base.split("/", -1)).skip(1).map(RoutePath::decode).toList();
  }

  /** Keeps each byte apart, so that different segments stay different. */
  static String decode(String segment) {
    return StringUtils.uriDecode(segment, ISO_8859_1);
  }

  /** One path that it matches. */
  public String example() {
    return isPrefix ? base + "/" : base;
  }

  @Override
  public String toString() {
    return isPrefix ? base + ANYTHING : base;
  }
}
