package dev.checkgate.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the paths that a validator might resolve to somewhere above a route's prefix. Servers
 * differ in what they decode, so this takes every reading that one of them is known to have.
 */
public final class PathTraversal {
  /** Some stacks decode a path once in each layer. */
  private static final int MOST_DECODINGS = 3;

  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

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
    for (int decodings = 0; decodings <= MOST_DECODINGS; decodings++) {
      if (DISGUISED.matcher(text).find()
          || PARENT.matcher(BLANKS.matcher(text).replaceAll("")).find()) {
        return true;
      }
      String decoded = decode(text);
      if (decoded.equals(text)) {
        return false;
      }
      text = decoded;
    }
    return true;
  }

  /** Leaves a bare percent sign alone, and turns full-width dots and slashes into plain ones. */
  private static String decode(String text) {
    String decoded =
        ESCAPES
            .matcher(text)
            .replaceAll(
                run ->
                    Matcher.quoteReplacement(
                        new String(HexFormat.of().withPrefix("%").parseHex(run.group()), UTF_8)));
    return Normalizer.normalize(decoded, Normalizer.Form.NFKC);
  }
}
