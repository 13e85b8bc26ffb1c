package dev.checkgate.bench.webflux;

import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

/** An annotated controller, JSON decoded to objects and back, and a default WebClient. */
@SpringBootApplication
@RestController
public class WebFluxSubject {
  record Item(long id, String code, double value, String note) {}

  @JsonNaming(SnakeCaseStrategy.class)
  record Check(String requestId, String issuedAt, List<Item> items) {}

  @JsonNaming(SnakeCaseStrategy.class)
  record Answer(String requestId, String backend, String runtime, long checkMs, int inFlightPeak) {}

  private final WebClient client;

  WebFluxSubject(@Value("${validator}") String validator) {
    this.client = WebClient.create(validator);
  }

  public static void main(String[] args) {
    SpringApplication.run(WebFluxSubject.class, args);
  }

  @GetMapping("/healthz")
  String health() {
    return "ok";
  }

  @PostMapping("/check")
  Mono<ResponseEntity<Answer>> check(@RequestBody Check check) {
    return client
        .post()
        .bodyValue(check)
        .retrieve()
        .bodyToMono(Answer.class)
        .timeout(Duration.ofMillis(250))
        .map(ResponseEntity::ok)
        .onErrorReturn(ResponseEntity.status(HttpStatus.GATEWAY_TIMEOUT).build());
  }
}
