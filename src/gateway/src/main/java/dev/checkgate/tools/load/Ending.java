package dev.checkgate.tools.load;

import dev.checkgate.protocol.GrpcStatus;
import dev.checkgate.tools.load.wire.Check;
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

  static final Ending NO_SOCKET = failed(Check.Failure.NO_SOCKET);

  private static final int MAX_LABEL = 64;
  private static final Pattern CONTROL = Pattern.compile("\\p{C}");

  static Ending of(Check check, boolean grpc, Expected expected) {
    Check.Failure failure = check.failure();
    if (failure != null) {
      return failed(failure);
    }
    return grpc ? ofGrpc(check, expected) : ofHttp(check, expected);
  }

  private static Ending failed(Check.Failure failure) {
    return new Ending(Kind.FAILED, failure.name().toLowerCase(Locale.ROOT).replace('_', '-'), null);
  }

  private static Ending ofHttp(Check check, Expected expected) {
    String status = Integer.toString(check.status());
    String degraded = check.degraded();
    if (degraded != null) {
      return new Ending(Kind.REFUSED, status + " degraded " + printable(degraded), null);
    }
    if (expected.includes(status) && !check.gatewayRefusal()) {
      return new Ending(Kind.SUCCESS, status, member(check.answer(), "backend"));
    }
    return refused(status, member(check.answer(), "reason"));
  }

  private static Ending ofGrpc(Check check, Expected expected) {
    String code = check.trailer("grpc-status");
    if (code == null) {
      return new Ending(Kind.FAILED, check.status() + " no-grpc-status", null);
    }
    String status = GrpcStatus.of(code).name();
    return expected.includes(status) && !check.gatewayRefusal()
        ? new Ending(Kind.SUCCESS, status, null)
        : refused(status, gatewayReason(check));
  }

  /** Anyone else's message is free text, which could give each check a row of its own. */
  private static @Nullable String gatewayReason(Check check) {
    String message = check.trailer("grpc-message");
    return check.gatewayRefusal() && message != null ? printable(message.split(":", 2)[0]) : null;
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
