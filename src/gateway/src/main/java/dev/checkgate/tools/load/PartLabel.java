package dev.checkgate.tools.load;

import io.netty.handler.codec.http.HttpHeaders;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Names a part of a mix for reports, without its credentials. */
final class PartLabel {
  private static final int MAX_VALUE = 40;

  /** Sought in values too: after a mistaken separator, a value holds the next header. */
  private static final Pattern CREDENTIAL =
      Pattern.compile("(?i)(auth|cookie|key|token|secret|password)[^=]*[=:]");

  private PartLabel() {}

  static String of(int number, HttpHeaders headers) {
    var label = new StringJoiner(" | ").setEmptyValue("(no headers)");
    boolean hidden = false;
    for (Map.Entry<String, String> header : headers) {
      String name = header.getKey();
      // Later values stay hidden: after an unescaped |, they are the rest of the credential.
      hidden |= CREDENTIAL.matcher(name + "=" + header.getValue()).find();
      label.add(hidden ? name : name + "=" + shortened(header.getValue()));
    }
    return "#" + number + " " + label;
  }

  private static String shortened(String value) {
    return value.length() <= MAX_VALUE ? value : value.substring(0, MAX_VALUE) + "...";
  }
}
