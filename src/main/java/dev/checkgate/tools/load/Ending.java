package dev.checkgate.tools.load;

import dev.checkgate.tools.load.wire.Exchange;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/**
 * How a check ended.
 *
 * @param label its row among the outcomes, such as {@code 503 overloaded}
 * @param backend the answer's {@code backend} member
 */
record Ending(Kind kind, String label, @Nullable String backend) {
  enum Kind {
    /** A 2xx that is not a gateway's fallback. */
    SUCCESS,
    /** Any other complete answer. */
    REFUSED,
    /** No complete answer. */
    FAILED
  }

  private static final int MAX_LABEL = 64;
  private static final Pattern CONTROL = Pattern.compile("\\p{C}");

  static Ending of(Exchange exchange) {
    Exchange.Failure failure = exchange.failure();
    if (failure != null) {
      return new Ending(
          Kind.FAILED, failure.name().toLowerCase(Locale.ROOT).replace('_', '-'), null);
    }
    String status = Integer.toString(exchange.status());
    CharSequence degraded = exchange.degraded();
    if (degraded != null) {
      return new Ending(Kind.REFUSED, status + " degraded " + printable(degraded.toString()), null);
    }
    if (exchange.status() / 100 == 2) {
      return new Ending(Kind.SUCCESS, status, member(exchange.answer(), "backend"));
    }
    String reason = member(exchange.answer(), "reason");
    return new Ending(Kind.REFUSED, reason == null ? status : status + " " + reason, null);
  }

  private static @Nullable String member(byte[] json, String name) {
    try (JsonParser parser = JsonMapper.shared().createParser(json)) {
      parser.nextToken();
      for (String key = parser.nextName(); key != null; key = parser.nextName()) {
        if (parser.nextToken() == JsonToken.VALUE_STRING && key.equals(name)) {
          return printable(parser.getString());
        }
        parser.skipChildren();
      }
      return null;
    } catch (JacksonException notJson) {
      return null;
    }
  }

  /** The target chose this text, and it goes to a terminal. */
  private static String printable(String text) {
    return CONTROL.matcher(text.substring(0, Math.min(text.length(), MAX_LABEL))).replaceAll("?");
  }
}
