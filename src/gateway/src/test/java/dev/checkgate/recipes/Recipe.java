package dev.checkgate.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.TestGateway;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.YamlPropertiesFactoryBean;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.io.FileSystemResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** A folder of docs/examples, read as it is written except for its ports. */
final class Recipe {
  static final Path EXAMPLES = Path.of("docs/examples");

  /** Stands for a caller's deadline: above the SLA, which the tests make long. */
  static final int DEADLINE_MILLIS = 80_000;

  private static final Pattern PORT = Pattern.compile("(?<=:)\\d{4,5}\\b");

  private final Path folder;
  private final Map<String, String> ports = new HashMap<>();
  private UnaryOperator<String> edit = UnaryOperator.identity();

  Recipe(String name) {
    folder = EXAMPLES.resolve(name);
  }

  Recipe port(int documented, int actual) {
    ports.put(String.valueOf(documented), String.valueOf(actual));
    return this;
  }

  /** Edits the proxy's file, as a user might. */
  void replace(String written, String edited) {
    edit =
        text -> {
          assertThat(text).contains(written);
          return text.replace(written, edited);
        };
  }

  String text(String file) {
    try {
      return withPorts(edit.apply(Files.readString(folder.resolve(file))));
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** For files that no program reads here, so their ports stay. */
  JsonNode yaml(String file) {
    return new YAMLMapper().readTree(folder.resolve(file));
  }

  Map<String, Object> settings() {
    var yaml = new YamlPropertiesFactoryBean();
    yaml.setResources(new FileSystemResource(folder.resolve("checkgate.yml")));
    Map<String, Object> settings = new HashMap<>();
    yaml.getObject().forEach((key, value) -> settings.put(key.toString(), value));
    return settings;
  }

  /** Unless the recipe sets a time, the gateway has the tests' long SLA. */
  TestGateway gateway(String... more) {
    return gateway(new DefaultSslBundleRegistry(), more);
  }

  TestGateway gateway(SslBundles bundles, String... more) {
    Stream<String> documented =
        settings().entrySet().stream().map(setting -> withPorts("--" + setting));
    var gateway =
        new TestGateway(bundles, Stream.concat(documented, Stream.of(more)).toArray(String[]::new));
    port(9000, gateway.port());
    return gateway;
  }

  /** An unknown port fails, so that no test reaches a server that it did not start. */
  private String withPorts(String text) {
    return PORT.matcher(text)
        .replaceAll(
            port ->
                Objects.requireNonNull(
                    ports.get(port.group()), "Nothing stands for port " + port.group()));
  }
}
