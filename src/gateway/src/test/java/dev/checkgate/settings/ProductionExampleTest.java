package dev.checkgate.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.tls.TlsContexts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.SimpleCommandLinePropertySource;

class ProductionExampleTest {
  @Test
  void theSettingsFileIsAccepted(@TempDir Path folder) throws IOException {
    Path secrets = Files.createDirectory(folder.resolve("secrets"));
    Files.writeString(secrets.resolve("api-key"), "s3cret\n");
    String example = Files.readString(Path.of("docs/examples/application.yml"));
    Path file =
        Files.writeString(
            folder.resolve("application.yml"), example.replace("/run/secrets", secrets.toString()));
    var environment = new AbstractEnvironment() {};
    environment
        .getPropertySources()
        .addFirst(new SimpleCommandLinePropertySource("--spring.config.import=" + file));

    var read = SettingsSources.reread(environment);
    Settings settings = Settings.read(read, new TlsContexts(new DefaultSslBundleRegistry()));

    assertThat(settings.routes()).hasSize(1);
    assertThat(read.getProperty("checkgate.validator.headers.Authorization"))
        .isEqualTo("Bearer s3cret");
  }
}
