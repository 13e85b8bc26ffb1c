package dev.checkgate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.checkgate.support.ThrowingCheck;
import dev.checkgate.tls.TlsContexts;
import dev.checkgate.wiring.ConfigCheck;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SimpleCommandLinePropertySource;

class EffectiveSettingsTest {
  private final ConfigurableEnvironment environment = new AbstractEnvironment() {};

  private List<String> lines(String... flags) {
    environment.getPropertySources().addFirst(new SimpleCommandLinePropertySource(flags));
    ConfigurableEnvironment read = SettingsSources.reread(environment);
    Settings settings = Settings.read(read, new TlsContexts(new DefaultSslBundleRegistry()));
    return new ConfigCheck(settings, read)
        .lines().stream().map(line -> line.replaceAll(" +#", " #")).toList();
  }

  @Test
  void eachValueComesWithItsSource(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("gate.yml"),
            """
            checkgate:
              sla: 1.2s
              max-body: 1KB
              routes.b-c:
                validator.urls: [http://a/, http://b/]
                path: /b
            """);
    assertThat(lines("--spring.config.import=" + file, "--checkgate.max-body=64KB"))
        .contains(
            "checkgate.routes.b-c.validator.urls=http://a/,http://b/ # gate.yml:5",
            "checkgate.routes.b-c.sla=1200ms # inherited, gate.yml:2",
            "checkgate.routes.b-c.max-body=64KB # inherited, flag",
            "checkgate.routes.b-c.validator.timeout=1s # follows checkgate.routes.b-c.sla",
            "checkgate.routes.b-c.response=passthrough # default",
            "server.port=9000 # default");
  }

  @Test
  void whatWasSetComesFirstAndAProxysPasswordIsMasked() {
    assertThat(
            lines(
                "--checkgate.drain=1s",
                "--checkgate.validator.urls=http://v/",
                "--checkgate.validator.proxy=http://u:s3cr@t@p:1"))
        .startsWith(
            "# Set",
            "checkgate.validator.urls=http://v/ # flag",
            "checkgate.validator.proxy=http://******@p:1 # flag",
            "checkgate.drain=1s # flag",
            "",
            "# Not set");
  }

  @Test
  void everySettingIsListed() {
    List<String> keys =
        lines("--checkgate.validator.urls=http://v/").stream()
            .map(line -> line.split("=", 2)[0])
            .toList();
    assertThat(UnknownKeys.known())
        .filteredOn(key -> !keys.contains(key))
        .allMatch(key -> key.matches(".*\\.(headers|routes)|server\\.ssl\\..*"));
  }

  @Test
  void noSecretIsShown() {
    assertThat(
            lines(
                "--checkgate.validator.urls=http://v/x?key=s3cret,http://w/?s3cret",
                "--checkgate.validator.headers.X-Api-Key=s3cret",
                "--checkgate.rate-limit.redis-url=rediss://user:s3cret@redis/1",
                "--checkgate.rate-limit.instances=2",
                "--checkgate.caller.header=X-Key",
                "--checkgate.priority.critical.callers=s3cret",
                "--spring.ssl.bundle.pem.a.keystore.private-key=-----BEGIN PRIVATE KEY-----\ns3cret",
                "--spring.ssl.bundle.pem.a.keystore.privateKeyPassword=s3cret",
                "--spring.ssl.bundle.jks.b.keystore.location=base64:s3cret",
                "--spring.datasource.url=s3cret",
                "--" + TracingSettings.OTLP + ".endpoint=http://collector/?s3cret",
                "--" + TracingSettings.OTLP + ".headers.Authorization=s3cret"))
        .noneMatch(line -> line.contains("s3cret"))
        .contains("checkgate.rate-limit.redis-url=rediss://******@redis/1 # flag");
  }

  @Test
  void filesAreVettedAndNoneIsCreated(@TempDir Path folder) throws Exception {
    String jars = "--checkgate.blocking.jars=";
    String log = "--checkgate.decision-log.path=";
    Path jar = ThrowingCheck.jarIn(folder);
    assertThat(lines(jars + jar, log + folder.resolve("log"))).isNotEmpty();
    assertThat(folder.resolve("log")).doesNotExist();

    assertThatThrownBy(() -> lines(jars + folder.resolve("none.jar")))
        .hasMessageContainingAll("checkgate.blocking.jars", "does not exist");
    for (Path bad : List.of(folder, folder.resolve("none/log"), jar.resolve("log"))) {
      assertThatThrownBy(() -> lines(jars + jar, log + bad))
          .hasMessageContaining("decision-log.path: cannot write");
    }
  }
}
