package dev.checkgate.tools.load;

import dev.checkgate.protocol.GrpcStatus;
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
    /** An expected status that is not a gateway's refusal or fallback. */
    SUCCESS,
    /** Any other complete answer. */
    REFUSED,
    /** No complete answer. */
    FAILED
  }

  static final Ending NO_SOCKET = failed(Exchange.Failure.NO_SOCKET);

  private static final int MAX_LABEL = 64;
  private static final Pattern CONTROL = Pattern.compile("\\p{C}");

  static Ending of(Exchange exchange, boolean grpc, Expected expected) {
    Exchange.Failure failure = exchange.failure();
    if (failure != null) {
      return failed(failure);
    }
    return grpc ? ofGrpc(exchange, expected) : ofHttp(exchange, expected);
  }

  private static Ending failed(Exchange.Failure failure) {
    return new Ending(Kind.FAILED, failure.name().toLowerCase(Locale.ROOT).replace('_', '-'), null);
  }

  private static Ending ofHttp(Exchange exchange, Expected expected) {
    String status = Integer.toString(exchange.status());
    CharSequence degraded = exchange.degraded();
    if (degraded != null) {
      return new Ending(Kind.REFUSED, status + " degraded " + printable(degraded.toString()), null);
    }
    if (expected.includes(status) && !exchange.gatewayRefusal()) {
      return new Ending(Kind.SUCCESS, status, member(exchange.answer(), "backend"));
    }
    return refused(status, member(exchange.answer(), "reason"));
  }

  private static Ending ofGrpc(Exchange exchange, Expected expected) {
    String code = exchange.trailer("grpc-status");
    if (code == null) {
      return new Ending(Kind.FAILED, exchange.status() + " no-grpc-status", null);
    }
    String status = GrpcStatus.of(code).name();
    return expected.includes(status) && !exchange.gatewayRefusal()
        ? new Ending(Kind.SUCCESS, status, null)
        : refused(status, gatewayReason(exchange));
  }

  /** Anyone else's message is free text, which could give each check a row of its own. */
  private static @Nullable String gatewayReason(Exchange exchange) {
    String message = exchange.trailer("grpc-message");
    return exchange.gatewayRefusal() && message != null
        ? printable(message.split(":", 2)[0])
        : null;
  }

  private static Ending refused(String status, @Nullable String reason) {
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
