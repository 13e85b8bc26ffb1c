package dev.checkgate.spring;

import static dev.checkgate.spring.Fixtures.guards;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** An application with no servlet API. The example in the docs is one with no WebFlux. */
class WebFluxApplicationTest {
  @EnableAutoConfiguration
  @RestController
  static class Shop {
    private final Guards guards;

    Shop(Guards guards) {
      this.guards = guards;
      guards.get("early");
    }

    @Bean
    static MeterRegistry registry() {
      return new SimpleMeterRegistry();
    }

    @GetMapping("/own")
    void own() {
      throw new ResponseStatusException(
          HttpStatus.FORBIDDEN, "denied", new RefusedException(Cause.LIMIT));
    }

    @GetMapping("/wrapped")
    void wrapped() {
      throw new IllegalStateException(new RefusedException(Cause.NO_ANSWER));
    }

    @GetMapping("/order")
    Mono<String> order() {
      return guards.get("fraud").protect(Mono.just("ok"));
    }
  }

  @Test
  void anUncaughtRefusalIsTheGatewaysProblemDocumentAndShowsInTheMetrics() {
    assertThat(ClassUtils.isPresent("jakarta.servlet.Servlet", null)).isFalse();
    try (ConfigurableApplicationContext context =
        SpringApplication.run(
            Shop.class,
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--checkgate.guards.fraud.sla=1m",
            "--checkgate.guards.fraud.rate-limit.per-second=1")) {
      WebClient client =
          WebClient.create(
              "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"));
      var refused =
          client
              .get()
              .uri("/order")
              .exchangeToMono(answer -> answer.toEntity(String.class))
              .repeat(100)
              .filter(answer -> answer.getStatusCode().isError())
              .blockFirst();
      assertThat(refused.getStatusCode().value()).isEqualTo(429);
      assertThat(refused.getHeaders().toSingleValueMap())
          .containsEntry("Content-Type", "application/problem+json")
          .containsEntry("Retry-After", "1")
          .containsEntry("Proxy-Status", "checkgate; error=http_request_denied");
      assertThat(JsonMapper.shared().readValue(refused.getBody(), Object.class))
          .isEqualTo(
              Map.of(
                  "type",
                  "about:blank",
                  "title",
                  "Too Many Requests",
                  "status",
                  429,
                  "detail",
                  Cause.RATE_LIMIT.detail(),
                  "cause",
                  "rate-limit",
                  "reason",
                  "rate-limited"));

      assertThat(
              Stream.of("/own", "/wrapped")
                  .map(
                      path ->
                          client
                              .get()
                              .uri(path)
                              .exchangeToMono(answer -> Mono.just(answer.statusCode().value()))
                              .block()))
          .containsExactly(403, 504);

      MeterRegistry registry = context.getBean(MeterRegistry.class);
      assertThat(
              registry
                  .get("checkgate.refusals")
                  .tags("guard", "fraud", "cause", "rate-limit")
                  .functionCounter()
                  .count())
          .isPositive();
      assertThat(registry.get("checkgate.latency").tag("guard", "fraud").timer().count())
          .isGreaterThan(1);
      assertThat(registry.get("checkgate.limit").tag("guard", "early").gauge().value())
          .isEqualTo(2000);
    }
  }

  @Test
  void aMistypedSettingStopsStartUpEvenIfBeansAreLazy() {
    assertThatThrownBy(
            () ->
                SpringApplication.run(
                        Shop.class,
                        "--spring.main.web-application-type=none",
                        "--spring.main.lazy-initialization=true",
                        "--checkgate.guards.fraud.slaa=1s")
                    .close())
        .rootCause()
        .hasMessageContaining("checkgate.guards.fraud.slaa");
  }

  @ParameterizedTest
  @EnumSource
  void noWordOfAProblemDocumentNeedsEscaping(Cause cause) throws Exception {
    var refusal = new RefusedException(cause, "\"secret\"");
    byte[] problem = new RefusalAdvice().answer(refusal, refusal).getBody();
    assertThat(JsonMapper.shared().readTree(problem).get("detail").asString())
        .isEqualTo(cause.detail());
  }
}
