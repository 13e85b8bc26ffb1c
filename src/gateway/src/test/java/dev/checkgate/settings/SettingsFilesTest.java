package dev.checkgate.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.TestSettings;
import dev.checkgate.tls.TlsContexts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Settings files as people write them, read as start-up reads them. */
class SettingsFilesTest {
  private static final String URLS = "checkgate.validator.urls=http://v/x\n";

  @TempDir private Path folder;

  private ConfigurableEnvironment environment(String name, byte[] content) throws IOException {
    Files.write(folder.resolve(name), content);
    var environment = new AbstractEnvironment() {};
    environment
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                "where", Map.of("spring.config.location", "file:" + folder + "/")));
    ConfigDataEnvironmentPostProcessor.applyTo(environment);
    return environment;
  }

  private RouteProperties read(String name, byte[] content) throws IOException {
    var sources = environment(name, content).getPropertySources();
    var files = sources.stream().filter(source -> source.getName().contains(name));
    return TestSettings.read(files.findFirst().orElseThrow()).routes().get(0).properties();
  }

  private RouteProperties readYaml(String keys) throws IOException {
    String text = "checkgate.validator.urls: http://v/\ncheckgate:\n" + keys.indent(2);
    return read("application.yml", text.getBytes(UTF_8));
  }

  /** As check-config prints them, without the padding. */
  private List<String> effective(byte[] yaml) throws IOException {
    var environment = environment("application.yml", yaml);
    var settings = Settings.read(environment, new TlsContexts(new DefaultSslBundleRegistry()));
    return new EffectiveSettings(settings, environment)
        .lines().stream().map(line -> line.replaceAll(" +", " ")).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NO", "on", "True", "00417", "1.10", "0x1F", "1e3", "12:30", "1_000", "+1", ".inf"
      })
  void yamlTextArrivesAsItWasWritten(String text) throws Exception {
    RouteProperties read =
        readYaml(
            """
            caller.header: X-Tenant # 🙂 is two chars and one code point
            priority.critical.callers:
              - &first %1$s
              - x
            validator.headers: {Plain: %1$s, Alias: *first, Tagged: !!str %1$s}
            """
                .formatted(text));
    assertThat(read.priority().critical().callers()).containsExactly(text, "x");
    assertThat(read.validator().headers().values()).containsExactly(text, text, text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"no", "on", "00417", "0x1f", "1e3", "null"})
  void yamlKeysArriveAsTheyWereWritten(String key) throws Exception {
    String text =
        "checkgate.routes:\n  %1$s:\n    validator: {urls: 'http://v/', headers: {%1$s: x}}\n    path: /a";
    assertThat(effective(text.formatted(key).getBytes(UTF_8)))
        .contains(
            "checkgate.routes.%1$s.validator.headers.%1$s=****** # application.yml:3"
                .formatted(key));
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "~", ""})
  void yamlHasThreeWaysToLeaveASettingUnset(String nothing) throws Exception {
    RouteProperties read =
        readYaml("caller.header: %1$s\nrate-limit.burst: %1$s\nsla: %1$s".formatted(nothing));
    assertThat(read.caller().header()).isEmpty();
    assertThat(read.rateLimit().burst()).isNull();
    assertThat(read.sla()).hasMillis(300);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"10000", "10_000", "+10000", "010000", "0x2710", "1e4", "1e+04", "10000.0"})
  void yamlNumbersAreCountsSizesAndTimes(String number) throws Exception {
    RouteProperties read =
        readYaml(
            "rate-limit: {per-second: %1$s, burst: %1$s}\nmax-body: %1$s\nsla: %1$s"
                .formatted(number));
    assertThat(read.rateLimit().perSecond()).isEqualTo("10000");
    assertThat(read.rateLimit().burst()).isEqualTo(10_000);
    assertThat(read.maxBodyBytes()).isEqualTo(10_000);
    assertThat(read.sla()).hasSeconds(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.5", "10.000", "1:30", "1e99"})
  void aCountThatCouldBeMisreadIsRefused(String number) {
    assertThatThrownBy(() -> readYaml("rate-limit.burst: " + number))
        .hasMessage("checkgate.rate-limit.burst must be a whole number, not '%s'.", number);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16"})
  void yamlKeepsItsBooleansMergesProfilesAndLines(String encoding) throws Exception {
    String text =
        """
        spring.profiles.active: no
        shared: &shared {max-concurrent: 1_000, adaptive: Off}
        checkgate:
          bulkhead:
            <<: *shared
          routes.b: {path: /b, validator: {urls: 'http://v/', idempotent: yes}}
        server.port: 10_000
        ---
        spring.config.activate.on-profile: no
        checkgate.reload-on-update: ON
        ---
        spring.config.activate.on-profile: off
        checkgate.reload-on-update: false
        """;
    assertThat(effective(text.getBytes(encoding)))
        .contains(
            "checkgate.routes.b.bulkhead.max-concurrent=1000 # inherited, application.yml:2",
            "checkgate.routes.b.bulkhead.adaptive=false # inherited, application.yml:2",
            "checkgate.routes.b.validator.idempotent=true # application.yml:6",
            "server.port=10000 # application.yml:7",
            "checkgate.reload-on-update=true # application.yml:10");
  }

  @Test
  void bootsOwnNumbersMayHaveUnderscoresToo() throws Exception {
    String key = "logging.logback.rollingpolicy.max-file-size";
    var environment = environment("application.yml", (key + ": 10_000").getBytes(UTF_8));
    assertThat(environment.getProperty(key, Integer.class)).isEqualTo(10_000);
  }

  @Test
  void yamlInAnotherEncodingIsRefused() {
    assertThatThrownBy(() -> read("application.yml", "a: prüfen".getBytes(ISO_8859_1)))
        .hasMessageContainingAll("application.yml", "not UTF-8");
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

  @Test
  void anUnquotedStarGetsAHint() {
    for (String value : new String[] {"*", "[*]", "*\n  sla: 1s"}) {
      assertThatThrownBy(
              () ->
                  read(
                      "application.yml",
                      ("checkgate:\n  methods: " + value + "\n").getBytes(UTF_8)))
          .hasMessageContaining("in line 2 starts with *, & or !. Put it in quotes");
    }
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
