package dev.checkgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.checkgate.core.Reason;
import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.ThrowingCheck;
import dev.checkgate.support.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Provokes each answer from a real gateway and holds docs/openapi.yaml to it. */
class OpenApiTest {
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final JsonNode DOCUMENT = new YAMLMapper().readTree(Path.of("docs/openapi.yaml"));
  private static final JsonNode CHECK = DOCUMENT.at("/paths/~1check/post/responses");
  private static final JsonNode HEALTH = DOCUMENT.at("/paths/~1healthz/get/responses");
  private static final List<String> FRAMING =
      List.of("content-type", "content-length", "connection");
  private static final String POST = "POST /check HTTP/1.1\n";

  @AutoClose private final StubValidator validator = new StubValidator();
  @TempDir private Path folder;

  private record Answer(String status, Map<String, String> headers, String body) {
    JsonNode json() {
      return JSON.readTree(body);
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachProblemIsAsDocumented(Reason reason) throws Exception {
    Answer answer = provoke(reason);
    assertThat(answer.json().path("reason").asString()).isEqualTo(reason.label());
    assertConforms(answer, CHECK.required(answer.status()));
    assertThat(answer.json().propertyNames())
        .containsExactlyElementsOf(
            DOCUMENT.at("/components/schemas/Problem/properties").propertyNames());
  }

  @Test
  void noOtherProblemIsDocumented() {
    List<String> documented = new ArrayList<>();
    CHECK.forEachEntry(
        (status, response) ->
            response
                .at("/content/application~1problem+json/schema/properties/reason/enum")
                .forEach(reason -> documented.add(status + " " + reason.asString())));
    assertThat(documented)
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(Reason.values())
                .map(reason -> reason.status() + " " + reason.label())
                .toList());
  }

  @Test
  void messagesThatTheCodecRefusesHaveNoBody() throws Exception {
    try (var gateway = gateway()) {
      Map.of(
              "400", POST + "Content-Length: many\n",
              "414", "POST /check?" + "q".repeat(8 << 10) + " HTTP/1.1\n",
              "431", POST + "X-Large: " + "h".repeat(32 << 10) + "\n")
          .forEach(
              (status, head) -> {
                Answer answer = send(gateway.port(), head);
                assertThat(answer.status()).isEqualTo(status).isIn(CHECK.propertyNames());
                assertThat(answer.body()).isEmpty();
              });
    }
  }

  @Test
  void aValidatorsAnswerIsAsDocumented() {
    validator.behave(check -> check.answer(422, "no", "content-type", "text/plain"));
    Answer answer = once(POST);
    assertThat(answer.status()).isEqualTo("422");
    assertConforms(answer, CHECK.required("default"));
  }

  @Test
  void theEnvelopeIsAsDocumented() {
    Answer answer = once(POST, "response=envelope");
    assertConforms(answer, CHECK.required("default"));
    JsonNode envelope = DOCUMENT.at("/components/schemas/Envelope");
    assertValid(answer.json(), envelope);
    assertThat(answer.json().propertyNames())
        .containsExactlyElementsOf(envelope.get("properties").propertyNames());
  }

  @Test
  void theFallbackIsAsDocumented() throws Exception {
    Answer answer = once(POST, nobody(), "fallback.body={}", "fallback.status=200");
    assertThat(answer.headers()).containsEntry("checkgate-degraded", "validator-unreachable");
    assertConforms(answer, CHECK.required("default"));
    assertThat(
            CHECK
                .at("/default/headers/Checkgate-Degraded/schema/enum")
                .valueStream()
                .map(JsonNode::asString))
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(Reason.values())
                .filter(reason -> reason.status() >= 502)
                .map(Reason::label)
                .toList());
  }

  @Test
  void healthIsAsDocumentedInEachPhase() {
    try (var gateway =
        TestGateway.warmingUp("validator.urls=" + validator.url("http"), "drain=1h")) {
      int port = gateway.port();
      awaitHealth(port, "starting");
      gateway.endWarmUp();
      awaitHealth(port, "ok");
      gateway.beginDrain();
      awaitHealth(port, "draining");
    }
  }

  private static void awaitHealth(int port, String text) {
    Answer answer =
        await().until(() -> send(port, "GET /healthz HTTP/1.1\n"), got -> got.body().equals(text));
    assertConforms(answer, HEALTH.required(answer.status()));
  }

  /** A new reason does not compile until it is provoked here. */
  private Answer provoke(Reason reason) throws Exception {
    return switch (reason) {
      case BAD_REQUEST -> once(POST + "X-Timeout-Ms: soon\n");
      case NOT_FOUND -> once("POST /other HTTP/1.1\n");
      case METHOD_NOT_ALLOWED -> once("GET /check HTTP/1.1\n");
      case UPLOAD_TIMEOUT -> once(POST + "Content-Length: 9\n", "upload-timeout=500ms");
      case BODY_TOO_LARGE -> once(POST + "Content-Length: 1025\n", "max-body=1KB");
      case TIMEOUT -> once(POST + "X-Timeout-Ms: 1\n");
      case CHECK_FAILED -> once(POST, "blocking.jars=" + ThrowingCheck.jarIn(folder));
      case VALIDATOR_UNREACHABLE -> once(POST, nobody());
      case VALIDATOR_DOWN -> repeatUntil("503", nobody());
      case RATE_LIMITED -> repeatUntil("429", "rate-limit.per-second=1");
      case VALIDATOR_BROKEN -> {
        validator.behave(check -> check.answer(200, new byte[1025]));
        yield once(POST, "max-body=1KB");
      }
      case OVERLOADED -> {
        validator.hold();
        try (var gateway = gateway("bulkhead.max-concurrent=1")) {
          gateway.postAsync("{}");
          var held = validator.next();
          Answer refusal = send(gateway.port(), POST);
          held.echo();
          yield refusal;
        }
      }
    };
  }

  private Answer once(String head, String... settings) {
    try (var gateway = gateway(settings)) {
      return send(gateway.port(), head);
    }
  }

  private Answer repeatUntil(String status, String setting) {
    try (var gateway = gateway(setting)) {
      return await().until(() -> send(gateway.port(), POST), got -> got.status().equals(status));
    }
  }

  private TestGateway gateway(String... settings) {
    List<String> all = new ArrayList<>(List.of("validator.urls=" + validator.url("http")));
    all.addAll(List.of(settings));
    return new TestGateway(all.toArray(String[]::new));
  }

  private static String nobody() throws IOException {
    return "validator.urls=http://127.0.0.1:" + Wire.freePort();
  }

  private static Answer send(int port, String head) {
    try (var wire = Wire.to(port)) {
      String[] parts = wire.send(head + "Host: gateway\n\n").message().split("\r\n\r\n", 2);
      Map<String, String> headers = new HashMap<>();
      parts[0]
          .lines()
          .skip(1)
          .map(line -> line.split(": ", 2))
          .forEach(pair -> headers.put(pair[0].toLowerCase(Locale.ROOT), pair[1]));
      return new Answer(parts[0].substring(9, 12), headers, parts[1]);
    } catch (IOException failure) {
      throw new AssertionError(failure);
    }
  }

  private static void assertConforms(Answer answer, JsonNode response) {
    Map<String, String> undocumented = new HashMap<>(answer.headers());
    FRAMING.forEach(undocumented::remove);
    for (var entry : response.path("headers").properties()) {
      JsonNode header = entry.getValue();
      if (header.has("$ref")) {
        header = DOCUMENT.requiredAt(header.get("$ref").asString().substring(1));
      }
      String value = undocumented.remove(entry.getKey().toLowerCase(Locale.ROOT));
      if (value == null) {
        assertThat(header.path("required").asBoolean(false))
            .as(entry.getKey() + " is missing")
            .isFalse();
      } else {
        boolean number = header.at("/schema/type").asString().equals("integer");
        assertValid(number ? JSON.readTree(value) : JSON.valueToTree(value), header.get("schema"));
      }
    }
    assertThat(undocumented).as("undocumented headers").isEmpty();
    String type = answer.headers().get("content-type");
    JsonNode content = response.required("content");
    JsonNode media = content.required(content.has(type) ? type : "*/*");
    if (media.has("schema")) {
      assertValid(
          type.endsWith("json") ? answer.json() : JSON.valueToTree(answer.body()),
          media.get("schema"));
    }
  }

  private static void assertValid(JsonNode value, JsonNode schema) {
    ObjectNode standalone =
        ((ObjectNode) schema).deepCopy().set("components", DOCUMENT.get("components"));
    var registry = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
    assertThat(registry.getSchema(standalone).validate(value)).as(value.toString()).isEmpty();
  }
}
