package dev.checkgate.spring;

import static dev.checkgate.spring.Fixtures.assertRefused;
import static dev.checkgate.spring.Fixtures.awaitIdle;
import static dev.checkgate.spring.Fixtures.count;
import static dev.checkgate.spring.Fixtures.counted;
import static dev.checkgate.spring.Fixtures.guard;
import static dev.checkgate.spring.Fixtures.guards;
import static dev.checkgate.spring.Fixtures.inFlight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.checkgate.core.Cause;
import dev.checkgate.core.Priority;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.metrics.Result.Kind;
import java.io.IOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import reactor.core.publisher.Flux;

/** WebClient and RestClient against a real server. */
class ClientsTest {
  private static RawServer server;

  enum Client {
    WEB,
    REST;

    /** Returns the body, whatever the status. */
    String get(Guards guards, String path) {
      return this == WEB
          ? web(guards)
              .get()
              .uri(path)
              .exchangeToMono(answer -> answer.bodyToMono(String.class))
              .block()
          : rest(guards)
              .get()
              .uri(path)
              .retrieve()
              .onStatus(status -> true, (request, answer) -> {})
              .body(String.class);
    }

    void getWithoutBody(Guards guards, String path) {
      if (this == WEB) {
        web(guards).get().uri(path).retrieve().toBodilessEntity().block();
      } else {
        rest(guards).get().uri(path).retrieve().toBodilessEntity();
      }
    }

    /** Returns a way to read the body later. */
    Supplier<Throwable> getHead(Guards guards, String path) {
      if (this == WEB) {
        Flux<String> body =
            web(guards).get().uri(path).retrieve().toEntityFlux(String.class).block().getBody();
        return () -> catchThrowable(body::blockLast);
      }
      var answer = rest(guards).get().uri(path).exchange((request, response) -> response, false);
      return () -> {
        try (answer) {
          return catchThrowable(() -> answer.getBody().readAllBytes());
        }
      };
    }

    Api api(Guards guards) {
      return HttpServiceProxyFactory.builderFor(
              this == WEB
                  ? WebClientAdapter.create(web(guards))
                  : RestClientAdapter.create(rest(guards)))
          .build()
          .createClient(Api.class);
    }
  }

  interface Api {
    @GetExchange("/200")
    String ask(@RequestAttribute(Guards.DEADLINE) Duration deadline);
  }

  @BeforeEach
  void start() throws IOException {
    server = new RawServer();
    // A client's first call loads its classes, which would use up a short timeout.
    Stream.of(Client.values()).forEach(client -> client.get(guards("sla=1m"), "/200"));
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  private static WebClient web(Guards guards) {
    return WebClient.builder().baseUrl(server.url()).filter(guards.filter("g")).build();
  }

  private static RestClient rest(Guards guards) {
    return RestClient.builder()
        .baseUrl(server.url())
        .requestFactory(
            new JdkClientHttpRequestFactory(
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()))
        .requestInterceptor(guards.interceptor("g"))
        .build();
  }

  @ParameterizedTest
  @CsvSource({"200, ON_TIME", "403, ON_TIME", "429, BUSY", "503, BUSY", "500, ERROR"})
  void anAnswerPassesThroughAndCountsByItsStatus(int status, Kind kind) {
    for (Client client : Client.values()) {
      Guards guards = guards("sla=1m");
      assertThat(client.get(guards, "/" + status)).isEqualTo("body\n");
      awaitIdle(guards.get("g"));
      assertThat(count(guards.get("g"), kind)).isOne().isEqualTo(counted(guards.get("g")));
    }
  }

  @ParameterizedTest
  @CsvSource({"WEB, /hang", "REST, /hang", "WEB, /stall", "REST, /stall"})
  void theTimeoutCoversTheHeadAndTheBody(Client client, String path) {
    Guards guards = guards("sla=1m", "timeout=300ms");
    assertRefused(catchThrowable(() -> client.get(guards, path)), Cause.NO_ANSWER);
    assertThat(Thread.interrupted()).isFalse();
    assertThat(inFlight(guards.get("g"))).isZero();
    await().until(() -> server.openConnections() == 0);
  }

  @ParameterizedTest
  @EnumSource
  void anAnswerWhoseBodyIsNotWantedGivesItsPermitBack(Client client) {
    Guards guards = guards("sla=1m");
    client.getWithoutBody(guards, "/200");
    awaitIdle(guards.get("g"));
    assertThat(count(guards.get("g"), Kind.ON_TIME)).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void notWantingABodyThatStallsHoldsNobodyPastTheTimeout(Client client) {
    Guards guards = guards("sla=1m", "timeout=300ms");
    Throwable error = catchThrowable(() -> client.getWithoutBody(guards, "/stall"));
    assertThat(error == null || RefusedException.isIn(error)).isTrue();
    assertThat(inFlight(guards.get("g"))).isZero();
    await().until(() -> server.openConnections() == 0);
  }

  @ParameterizedTest
  @EnumSource
  void thePermitIsHeldUntilTheBodyHasBeenRead(Client client) {
    Guards guards = guards("sla=1m");
    Supplier<Throwable> read = client.getHead(guards, "/200");
    assertThat(inFlight(guards.get("g"))).isOne();
    assertThat(read.get()).isNull();
    awaitIdle(guards.get("g"));
  }

  @ParameterizedTest
  @EnumSource
  void aBodyThatNobodyReadsIsGivenUpAtTheTimeoutWithoutBlame(Client client) {
    Guards guards = guards("sla=1m", "timeout=1s");
    Supplier<Throwable> read = client.getHead(guards, "/stall");
    awaitIdle(guards.get("g"));
    assertThat(count(guards.get("g"), Kind.ABANDONED)).isOne().isEqualTo(counted(guards.get("g")));
    assertRefused(NestedExceptionUtils.getMostSpecificCause(read.get()), Cause.NO_ANSWER);
    await().until(() -> server.openConnections() == 0);
  }

  @Test
  void aCallerWhoLeavesBeforeTheBodyIsNoSuccess() {
    Guards guards = guards("sla=1m");
    Flux<String> body =
        web(guards).get().uri("/head").retrieve().toEntityFlux(String.class).block().getBody();
    body.subscribe().dispose();
    awaitIdle(guards.get("g"));
    assertThat(count(guards.get("g"), Kind.ABANDONED)).isOne();
  }

  @Test
  void aBufferedBodyCanBeReadTwice() {
    RestClient client =
        RestClient.builder()
            .bufferContent((uri, method) -> true)
            .requestInterceptor(
                (request, body, next) -> {
                  var answer = next.execute(request, body);
                  assertThat(answer.getBody()).hasContent("body");
                  return answer;
                })
            .requestInterceptor(guards("sla=1m").interceptor("g"))
            .build();
    assertThat(client.get().uri(server.url() + "/200").retrieve().body(String.class))
        .isEqualTo("body\n");
  }

  @Test
  void cancellingABodyGivesThePermitBack() {
    Guards guards = guards("sla=1m");
    assertThat(web(guards).get().uri("/stall").retrieve().bodyToFlux(String.class).blockFirst())
        .isEqualTo("body");
    awaitIdle(guards.get("g"));
    await().until(() -> server.openConnections() == 0);
  }

  @ParameterizedTest
  @EnumSource
  void aBodyThatIsCutOffIsTheClientsOwnErrorAndCountsAsAFailure(Client client) {
    Guards guards = guards("sla=1m");
    assertThatThrownBy(() -> client.get(guards, "/cut")).isNotInstanceOf(RefusedException.class);
    awaitIdle(guards.get("g"));
    assertThat(count(guards.get("g"), Kind.ERROR)).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void anHttpInterfaceCanStateADeadline(Client client) {
    Api api = client.api(guards("sla=1m"));
    assertThat(api.ask(Duration.ofSeconds(30))).isEqualTo("body\n");
    assertRefused(catchThrowable(() -> api.ask(Duration.ZERO)), Cause.SHORT_DEADLINE);
  }

  @Test
  void headersCountOnlyIfTheyAreNamedAndAttributesComeFirst() {
    var headers = new HttpHeaders();
    headers.addAll("x-priority", List.of("sheddable", " Critical"));
    headers.add("x-tenant", "shop");
    assertThat(guard().termsOf(headers, Map.of()))
        .extracting("priority", "caller")
        .containsExactly(Priority.NORMAL, null);
    Guard guard = guard("priority.header=X-Priority", "caller.header=X-Tenant");
    assertThat(guard.termsOf(headers, Map.of()))
        .extracting("priority", "caller")
        .containsExactly(Priority.CRITICAL, "shop");
    assertThat(
            guard.termsOf(
                headers, Map.of(Guards.PRIORITY, Priority.SHEDDABLE, Guards.CALLER, "batch")))
        .extracting("priority", "caller")
        .containsExactly(Priority.SHEDDABLE, "batch");
    assertThatThrownBy(() -> guard.termsOf(headers, Map.of(Guards.DEADLINE, 100)))
        .hasMessage("The attribute checkgate.deadline must be a java.time.Duration");
  }
}
