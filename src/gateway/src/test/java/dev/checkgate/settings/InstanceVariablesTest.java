package dev.checkgate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.CheckgateProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class InstanceVariablesTest {
  @Test
  @EnabledOnOs(OS.LINUX)
  void theHostsNameNeedNotResolve(@TempDir Path folder) throws Exception {
    String host = new ProcessBuilder("uname", "-n").start().inputReader(UTF_8).readLine();
    Path noHosts = Files.createFile(folder.resolve("hosts"));
    try (var check =
        new CheckgateProcess(
            Map.of("JAVA_TOOL_OPTIONS", "-Djdk.net.hosts.file=" + noHosts, "BACKEND_NAME", ""),
            "check-config",
            "--checkgate.validator.urls=http://v/")) {
      assertThat(check.await("^BACKEND_NAME=(\\S+)")).isEqualTo(host);
    }
  }
}
