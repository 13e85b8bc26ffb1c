package dev.checkgate.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.Wire;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A check's route, validators and key all come from one reading of the settings. */
class ReloadAndKeysTest {
  @AutoClose private final StubValidator first = new StubValidator().hold();
  @AutoClose private final StubValidator second = new StubValidator();
  private final String urls = "validator.urls=" + first.url("http");

  @Test
  void anUploadThatSpansAReloadMeetsTheNewRules() throws Exception {
    try (var gateway = new TestGateway(urls, "path=/**", "validator.headers.Key=weak");
        var caller = Wire.to(gateway.port())) {
      caller.send("POST /admin HTTP/1.1\nHost: g\nContent-Length: 2\n\n{");
      await().until(() -> gateway.metric("checkgate_body_held_bytes") > 4096);
      assertThat(gateway.reload(urls, "path=/check", "validator.headers.Key=strong")).isTrue();
      assertThat(caller.send("}").message()).startsWith("HTTP/1.1 404");
      assertThat(first.received()).isZero();
    }
  }

  @Test
  void aCheckThatWaitsThroughAReloadKeepsItsKeyAndItsValidators() throws Exception {
    String one = "bulkhead.max-concurrent=1";
    String patient = "bulkhead.max-wait=30s";
    try (var gateway = new TestGateway(urls, one, patient, "validator.headers.Key=old")) {
      var ahead = gateway.postAsync("{}");
      var held = first.next();
      var waiting = gateway.postAsync("{}");
      await().until(() -> gateway.metric("checkgate_waiting") == 1);
      assertThat(
              gateway.reload(
                  urls + "," + second.url("http"), one, patient, "validator.headers.Key=new"))
          .isTrue();
      held.echo();
      var call = first.next();
      call.echo();
      assertThat(call.headers.get("key")).isEqualTo("old");
      assertThat(ahead.join().statusCode()).isEqualTo(waiting.join().statusCode()).isEqualTo(200);
      assertThat(second.received()).isZero();
    }
  }
}
