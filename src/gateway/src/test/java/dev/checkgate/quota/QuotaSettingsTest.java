package dev.checkgate.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.settings.Settings;
import dev.checkgate.settings.StartupException;
import dev.checkgate.support.TestGateway;
import dev.checkgate.support.TestSettings;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotaSettingsTest {
  @ParameterizedTest
  @CsvSource({
    "redis://127.0.0.1:1, '', is required with checkgate.rate-limit.redis-url",
    "redis://127.0.0.1:1, 0, must be from 1",
    "'', 2, needs checkgate.rate-limit.redis-url",
  })
  void theUrlAndTheFleetsSizeGoTogether(String url, String instances, String problem) {
    assertThatThrownBy(() -> setup(url, instances))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining("checkgate.rate-limit.instances " + problem);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://:hunter2@127.0.0.1:1",
        "redis://:hunter2#x@127.0.0.1:1",
        "redis://:hunter2/x@127.0.0.1:1",
        "redis://:hunter2 x@127.0.0.1:1",
        "redis://:hunter2%@127.0.0.1:1",
        "redis://:hunter2@127.0.0.1:99999",
        "redis://:hunter2@[:::]",
        "redis://:hunter2@",
        "redis://user:hunter2",
      })
  void aMalformedUrlIsNamedButNotQuoted(String url) {
    assertThatThrownBy(() -> new TestGateway(settings(url, "2")))
        .isInstanceOf(StartupException.class)
        .hasMessageStartingWith("checkgate.rate-limit.redis-url must be redis://")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "redis://my_redis, my_redis, 6379, 0, , ",
    "redis://u:a%2F+@my_redis:7000/2, my_redis, 7000, 2, u, a/+",
    "rediss://:p@[::1]/, ::1, 6379, 0, , p",
    "redis://p@h, h, 6379, 0, , p"
  })
  void theUrlIsReadWithAnyHostName(
      String url, String host, int port, int database, String user, String password) {
    var address = RedisUrl.parse(url);
    var login = address.getCredentialsProvider().resolveCredentials().block();
    assertThat(
            List.of(address.getHost(), address.getPort(), address.getDatabase(), address.isSsl()))
        .isEqualTo(List.of(host, port, database, url.startsWith("rediss")));
    assertThat(login.getUsername()).isEqualTo(user);
    assertThat(login.hasPassword() ? new String(login.getPassword()) : null).isEqualTo(password);
  }

  @Test
  void theSettingsDoNotPrintThePassword() {
    assertThat(setup("redis://:hunter2@127.0.0.1:1", "2").toString()).doesNotContain("hunter2");
  }

  private static Settings setup(String url, String instances) {
    return TestSettings.of(TestGateway.properties(settings(url, instances)));
  }

  private static String[] settings(String url, String instances) {
    return new String[] {
      "validator.urls=http://127.0.0.1:1/",
      "rate-limit.redis-url=" + url,
      "rate-limit.instances=" + instances
    };
  }
}
