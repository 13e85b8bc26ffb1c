package dev.checkgate.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the files in docker/. */
public final class Deployment {
  private Deployment() {}

  public static String text(String file) {
    try {
      return Files.readString(Path.of("docker", file));
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** The first document of a YAML file. */
  public static JsonNode yaml(String file) {
    return JsonMapper.shared().valueToTree(new Yaml().loadAll(text(file)).iterator().next());
  }

  public static JsonNode services() {
    return yaml("compose.yaml").get("services");
  }

  public static Map<String, String> environment(JsonNode service) {
    Map<String, String> variables = new HashMap<>();
    service
        .path("environment")
        .forEachEntry((name, value) -> variables.put(name, value.asString()));
    return variables;
  }
}
