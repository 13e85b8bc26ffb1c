package dev.checkgate.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostAndPortTest {

  @ParameterizedTest
  @CsvSource({
    "h2c://my_scorer:9/x, my_scorer, 9",
    "https://my_scorer, my_scorer, 443",
    "http://a.b., a.b., 80",
    "http://[::1]:65535, ::1, 65535"
  })
  void readsAnyHostName(URI url, String host, int port) {
    assertThat(HostAndPort.of(url)).isEqualTo(new HostAndPort(host, port));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ":80", "v:0", "v:65536", "v:x", "u@v", "[v]", "::1"})
  void refusesWhatIsMalformed(String authority) {
    assertThatIllegalArgumentException().isThrownBy(() -> HostAndPort.parse(authority, 80));
  }
}
