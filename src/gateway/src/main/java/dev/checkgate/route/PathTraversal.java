package dev.checkgate.route;

import dev.checkgate.protocol.PercentEscapes;
import java.util.regex.Pattern;

/**
 * Finds the paths that a validator might resolve to somewhere above a route's prefix. Servers
 * differ in what they decode, so this takes every reading that one of them is known to have.
 */
public final class PathTraversal {

  /** Forms of a dot, slash or backslash that only lax decoders take: overlong UTF-8, and %u. */
  private static final Pattern DISGUISED =
      Pattern.compile("(?i)%(?:c0%[2a][ef]|c1%[19]c|(?:e0|f0%80)%8[01]%|u00(?:2e|2f|5c))");

  /** URL parsers drop these, or trim them off a segment. */
  private static final Pattern BLANKS = Pattern.compile("[\\x01-\\x20]");

  /** A backslash may stand for a slash, and a parameter, a query or a NUL may end the segment. */
  private static final Pattern PARENT = Pattern.compile("[/\\\\]\\.\\.(?:$|[/\\\\;?#\\x00])");

  private PathTraversal() {}

  /**
   * Whether a subpath has a {@code ..} segment in any encoding.
   *
   * @param subpath empty, or starting with a slash
   */
  public static boolean isIn(String subpath) {
    if (subpath.indexOf('%') < 0 && !subpath.contains("..")) {
      return false;
    }
    String text = subpath;
    for (int decodings = 0; decodings <= PercentEscapes.MOST_DECODINGS; decodings++) {
      if (DISGUISED.matcher(text).find()
          || PARENT.matcher(BLANKS.matcher(text).replaceAll("")).find()) {
        return true;
      }
      String decoded = PercentEscapes.decode(text);
      if (decoded.equals(text)) {
        return false;
      }
      text = decoded;
    }
    return true;
  }
}
