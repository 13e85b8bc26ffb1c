package dev.checkgate.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Two checks share an answer only if the validator would have received the same request. It answers
 * with what it received, so a gateway with a cache must always answer as one without.
 */
class CacheKeyTest {
  private static final String PER_CALL = "(?i)x-request-id|x-timeout-ms|via|traceparent";

  // Few values, which run into each other if a part's end is lost, or if anything is normalised.
  private static final String[][] PARTS = {
    {"POST", "PUT"},
    {"/a", "/A", "/a/", "/%61", "/ab", "/a;b"},
    {"", "?", "?b", "?b=", "?b&c", "?c&b", "?key=1"},
    {
      "",
      "a: bc\n",
      "ab: c\n",
      "A: bc\n",
      "a: BC\n",
      "a: b\na: c\n",
      "a: c\na: b\n",
      "a: b, c\n",
      "a:\n",
      "a: 1:b\n",
      "a: \u00e9\n",
      "a: ?\n",
      "b: 1\na: bc\n",
      "a: bc\nb: 1\n",
      "a: bc\nConnection: a\n"
    },
    {
      "",
      "Baggage: t=1\n",
      "X-Forwarded-For: 192.0.2.1\n",
      "X-Forwarded-Host: g\n",
      "Content-Type: a/b\n",
      "X-Key: mine\n",
      "Via: 1.1 p\n",
      "X-Timeout-Ms: 50000\n"
    },
    {"", "c", "bc", ".", "1:a2:bc", "1:a2:bc."}
  };

  @ParameterizedTest
  @CsvSource({"1, *, http", "2, *, h2c", "3, 'a,AB', http"})
  void aCachedGatewayAnswersAsAPlainOneDoes(int seed, String forwarded, String scheme)
      throws Exception {
    try (var validator = new StubValidator().behave(CacheKeyTest::describe);
        var plain = gateway(validator.url(scheme), forwarded, "");
        var cached = gateway(validator.url(scheme), forwarded, "1h");
        var toPlain = Wire.to(plain.port());
        var toCached = Wire.to(cached.port())) {
      var random = new Random(seed);
      for (int i = 0; i < 500; i++) {
        String request = request(random);
        assertThat(bodyOf(toCached.send(request).message()))
            .as(request)
            .isEqualTo(bodyOf(toPlain.send(request).message()));
      }
      assertThat(cached.metric("checkgate_cache_checks_total", "\"hit\"")).isGreaterThan(50);
      assertThat(cached.metric("checkgate_cache_checks_total", "\"miss\"")).isGreaterThan(50);
    }
  }

  private static TestGateway gateway(String url, String forwarded, String ttl) {
    return new TestGateway(
        "validator.urls=" + url + "?key=k",
        "path=/**",
        "methods=*",
        "validator.headers.X-Key=k",
        "validator.forward-headers=" + forwarded,
        "cache.ttl=" + ttl);
  }

  /** Most parts have their first value, so that most requests are close to an earlier one. */
  private static String request(Random random) {
    String[] parts = new String[PARTS.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = PARTS[i][random.nextInt(3) == 0 ? random.nextInt(PARTS[i].length) : 0];
    }
    String line = parts[0] + " " + parts[1] + parts[2] + " HTTP/1.1\n";
    return line
        + "Host: h\n"
        + parts[3]
        + parts[4]
        + "Content-Length: "
        + parts[5].length()
        + "\n\n"
        + parts[5];
  }

  private static void describe(StubValidator.Received check) {
    var headers =
        check.headers.entries().stream()
            .filter(header -> !header.getKey().matches(PER_CALL + "|x-http2-stream-id"))
            .map(header -> Map.entry(header.getKey(), header.getValue()))
            .toList();
    check.answer(
        200,
        String.join(
            "\n", check.method, check.uri, headers.toString(), new String(check.body, ISO_8859_1)));
  }

  private static String bodyOf(String message) {
    assertThat(message).startsWith("HTTP/1.1 200");
    return message.split("\r\n\r\n", 2)[1];
  }
}
