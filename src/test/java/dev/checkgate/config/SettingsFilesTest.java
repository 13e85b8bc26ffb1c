package dev.checkgate.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.TestSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Settings files as people write them, read as start-up reads them. */
class SettingsFilesTest {
  private static final String URLS = "checkgate.validator.urls=http://v/x\n";

  @TempDir private Path folder;

  private RouteProperties read(String name, byte[] content) throws IOException {
    Files.write(folder.resolve(name), content);
    var environment = new AbstractEnvironment() {};
    environment
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                "where", Map.of("spring.config.location", "file:" + folder + "/")));
    ConfigDataEnvironmentPostProcessor.applyTo(environment);
    var files =
        environment.getPropertySources().stream().filter(source -> source.getName().contains(name));
    return TestSettings.read(files.findFirst().orElseThrow()).routes().get(0).properties();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\ufeff", "\ufeff# A comment\r\n"})
  void propertiesAreUtf8AndMayEndInSpaces(String start) throws Exception {
    String text =
        start
            + URLS
            + "checkgate.fallback.body={\"note\":\"prüfen ✓\"}\ncheckgate.fallback.status=202 \ncheckgate.sla=1.5s \n"
            + "checkgate.path=/v1 \ncheckgate.max-body=2KB \ncheckgate.response=envelope \ncheckgate.validator.idempotent=true \n";
    RouteProperties read = read("application.properties", text.getBytes(UTF_8));
    assertThat(read.fallback())
        .isEqualTo(new RouteProperties.Fallback("{\"note\":\"prüfen ✓\"}", 202));
    assertThat(read.sla()).hasMillis(1500);
    assertThat(read.path()).isEqualTo("/v1");
    assertThat(read.maxBodyBytes()).isEqualTo(2048);
    assertThat(read.validator().idempotent()).isTrue();
  }

  @Test
  void aFallbackInAnotherEncodingIsRefusedAndNotGarbled() {
    byte[] text =
        (URLS + "checkgate.fallback.status=202\ncheckgate.fallback.body=prüfen")
            .getBytes(ISO_8859_1);
    assertThatThrownBy(() -> read("application.properties", text))
        .hasMessageContaining("fallback.body holds bytes that are not UTF-8");
  }

  @Test
  void aBlockThatSlippedToTheTopLevelIsRefused() {
    String text =
        "checkgate:\n  validator:\n    urls: http://v/x\nbulkhead:\n  max-concurrent: 5\n";
    assertThatThrownBy(() -> read("application.yml", text.getBytes(UTF_8)))
        .hasMessage(
            "bulkhead.max-concurrent is not a setting. Did you mean checkgate.bulkhead.max-concurrent?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {Key: *hunter2}                  | in line 4 starts with
          {Key: !hunter2 x}                | in line 4 starts with
          {Key: !!int hunter2}             | Put it in quotes
          ["Key: hunter2"]                 | no list
          [{name: Key, value: hunter2}]    | no list
          {Key: [hunter2]}                 | no list
          Key:hunter2                      | checkgate.validator.headers
          {Key: "hunter2 ${blank}"}        | that is empty
          {a: "hunter2 ${circle}"}         | refers to itself
          """)
  void aSlipInTheHeadersIsRefusedAndNotQuoted(String headers, String cause) {
    String text =
        "checkgate:\n  validator:\n    urls: http://v/\n    headers: %s\nblank: ' '\ncircle: ${circle}"
            .formatted(headers);
    assertThatThrownBy(() -> read("application.yml", text.getBytes(UTF_8)))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aYamlErrorNamesTheFileAndTheLineButDoesNotQuoteIt() {
    assertThatThrownBy(() -> read("application.yml", "a: 1\nb: hunter2: x\n".getBytes(UTF_8)))
        .hasMessageContainingAll("application.yml", "line 2")
        .hasMessageNotContaining("hunter2");
  }
}
