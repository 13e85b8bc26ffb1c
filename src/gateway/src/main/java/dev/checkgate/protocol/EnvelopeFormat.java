package dev.checkgate.protocol;

import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;

/** Reads a request's id and writes an envelope, as streams: no tree is ever built. */
public final class EnvelopeFormat {
  private static final JsonFactory JSON = new JsonFactory();

  /** The members that every answer has, besides {@code runtime}. */
  public record Answer(String requestId, String backend, long checkMillis, int inFlightPeak) {}

  private EnvelopeFormat() {}

  /**
   * The top-level {@code request_id}, or an empty string if there is none.
   *
   * @throws JacksonException if the body is not one JSON value
   */
  public static String requestId(byte[] body) {
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), body)) {
      String id = "";
      JsonToken first = parser.nextToken();
      if (first == null) {
        throw new StreamReadException(parser, "The body is empty");
      }
      if (first == JsonToken.START_OBJECT) {
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
          parser.nextToken();
          if (name.equals("request_id")) {
            id = parser.getValueAsString("");
          }
          parser.skipChildren();
        }
      } else {
        parser.skipChildren();
      }
      requireEnd(parser);
      return id;
    }
  }

  public static byte[] write(Answer answer) {
    return write(answer, out -> {});
  }

  /**
   * The answer with {@code result} added; numbers keep every digit, and no JSON at all is null.
   *
   * @throws JacksonException if the result is neither empty nor one JSON value
   */
  public static byte[] wrap(Answer answer, byte[] result) {
    return write(
        answer,
        out -> {
          try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), result)) {
            out.writeName("result");
            if (parser.nextToken() == null) {
              out.writeNull();
            } else {
              copy(parser, out);
              requireEnd(parser);
            }
          }
        });
  }

  private static byte[] write(Answer answer, Consumer<JsonGenerator> moreMembers) {
    var bytes = new ByteArrayOutputStream(256);
    try (JsonGenerator out = JSON.createGenerator(ObjectWriteContext.empty(), bytes)) {
      out.writeStartObject()
          .writeStringProperty("request_id", answer.requestId())
          .writeStringProperty("backend", answer.backend())
          .writeStringProperty("runtime", "java")
          .writeNumberProperty("check_ms", answer.checkMillis())
          .writeNumberProperty("in_flight_peak", answer.inFlightPeak());
      moreMembers.accept(out);
      out.writeEndObject();
    }
    return bytes.toByteArray();
  }

  /** Numbers go as the text they were: parsing one could round it, or fail on its exponent. */
  private static void copy(JsonParser parser, JsonGenerator out) {
    do {
      if (parser.currentToken().isNumeric()) {
        out.writeNumber(parser.getString());
      } else {
        out.copyCurrentEvent(parser);
      }
    } while (!parser.streamReadContext().inRoot() && parser.nextToken() != null);
  }

  private static void requireEnd(JsonParser parser) {
    if (parser.nextToken() != null) {
      throw new StreamReadException(parser, "More follows the JSON value");
    }
  }
}
