package dev.checkgate.route;

import static dev.checkgate.support.Calls.answer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.support.VirtualCalls;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class EnvelopeTest {
  private final VirtualCalls calls = new VirtualCalls();

  private Outcome wrap(String request, Outcome answer) {
    Call call = calls.call(request);

    Checker validator =
        asked -> {
          assertThat(asked.request().headers().getAll("accept-encoding"))
              .containsExactly("identity");
          asked.timeline().beginWork();
          calls.clock.advanceTimeBy(Duration.ofNanos(143_900_000));
          return Mono.just(answer);
        };
    Outcome outcome = new Envelope("gate \"7\"", validator).check(call).block();
    assertThat(call.request().headers().contains("accept-encoding")).isFalse();
    return outcome;
  }

  @Test
  void wrapsTheAnswerWithEveryDigit() {
    var wrapped =
        (Outcome.Answered)
            wrap(
                "\ufeff{\"items\":[{\"request_id\":\"inner\"}],\r\n\"request_id\":\"é\\\"\"}",
                answer(
                    201,
                    "\ufeff{\"n\": 12345678901234567890123, \"x\": 0.10000000000000000001}\n"));
    assertThat(wrapped.response().body())
        .asString(UTF_8)
        .isEqualTo(
            """
            {"request_id":"é\\"","backend":"gate \\"7\\"","runtime":"java","check_ms":143,\
            "in_flight_peak":1,"result":{"n":12345678901234567890123,"x":0.10000000000000000001}}\
            """);
    assertThat(wrapped.response().status()).isEqualTo(201);
    assertThat(wrapped.response().headers().names())
        .containsExactlyInAnyOrder("x-score", "content-type");
  }

  @Test
  void anEmptyAnswerIsNullAndGetsAStatusThatAllowsABody() {
    var wrapped = (Outcome.Answered) wrap("not json", answer(204, ""));
    assertThat(wrapped.response().status()).isEqualTo(200);
    assertThat(wrapped.response().body())
        .asString()
        .startsWith("{\"request_id\":\"\",")
        .endsWith("\"result\":null}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ok", "{\"a\":", "{} {}", "1,\"backend\":\"forged\""})
  void anAnswerThatIsNotOneJsonValueIsBroken(String body) {
    assertThat(((Outcome.Refused) wrap("{}", answer(200, body))).cause())
        .isEqualTo(Cause.UNUSABLE_ANSWER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-0.0", "1e99999999999", "\"ok\"", "[[],{\"a\":[1.50,null,true]}]"})
  void anyJsonValueIsKeptAsItWasWritten(String json) {
    assertThat(((Outcome.Answered) wrap("{}", answer(200, json))).response().body())
        .asString()
        .endsWith(":" + json + "}");
  }

  @Test
  void otherStatusesPassThrough() {
    Outcome rejection = answer(422, "no");
    assertThat(wrap("{}", rejection)).isEqualTo(rejection);
  }

  @Test
  void thePeakCountsChecksHeldAtOnce() {
    var envelope =
        new Envelope(
            "g",
            call -> call.request().body().length == 0 ? Mono.never() : Mono.just(answer(200, "1")));
    envelope.check(calls.call("")).subscribe().dispose();
    envelope.check(calls.call("")).subscribe();
    assertThat(((Outcome.Answered) envelope.check(calls.call("{}")).block()).response().body())
        .asString()
        .contains("\"in_flight_peak\":2");
  }
}
