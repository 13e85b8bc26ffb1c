package dev.checkgate.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes part of a URL as the laxest server would, to find what a caller has disguised. */
public final class PercentEscapes {
  /** Some stacks decode a URL once in each layer. */
  public static final int MOST_DECODINGS = 3;

  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

  private PercentEscapes() {}

  /** Leaves a bare percent sign alone, and turns full-width characters into plain ones. */
  public static String decode(String text) {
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
