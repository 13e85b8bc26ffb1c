package dev.checkgate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.StubValidator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenWrapperIT {
  @AutoClose private final StubValidator archive = new StubValidator();
  @TempDir private Path folder;
  private String sum;

  @BeforeEach
  void serveARelease() throws Exception {
    script("release/apache-maven-9/bin/mvn", "echo \"pinned: $*\"");
    Path tarball = folder.resolve("maven.tar.gz");
    new ProcessBuilder(
            "tar", "-czf", tarball.toString(), "-C", folder + "/release", "apache-maven-9")
        .start()
        .waitFor();
    byte[] bytes = Files.readAllBytes(tarball);
    sum = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    archive.behave(request -> request.answer(200, bytes));
    Files.copy(Path.of("mvnw"), folder.resolve("mvnw"));
  }

  @Test
  void prefersAnInstalledMaven() throws Exception {
    assertThat(run("3.10.0", sum)).isEqualTo("Apache Maven 3.10.0 verify\n");
    assertThat(archive.received()).isZero();
  }

  @Test
  void downloadsOnceWhenTheInstalledOneIsTooOld() throws Exception {
    assertThat(run("3.6.3", sum)).endsWith("pinned: verify\n");
    assertThat(run("3.6.3", sum)).isEqualTo("pinned: verify\n");
    assertThat(archive.received()).isEqualTo(1);
  }

  @Test
  void neitherRunsNorKeepsADownloadWithTheWrongSum() throws Exception {
    assertThat(run("3.6.3", "0".repeat(64)))
        .contains("SHA-256 is " + sum)
        .doesNotContain("pinned:");
    assertThat(folder.resolve("home/wrapper/checkgate")).isEmptyDirectory();
  }

  private String run(String installed, String pinnedSum) throws Exception {
    script("bin/mvn", "echo \"Apache Maven " + installed + " $*\"");
    Files.writeString(
        Files.createDirectories(folder.resolve(".mvn/wrapper")).resolve("maven-wrapper.properties"),
        "distributionUrl=" + archive.url("http") + "\ndistributionSha256Sum=" + pinnedSum + "\n");
    var wrapper = new ProcessBuilder("sh", folder + "/mvnw", "verify").redirectErrorStream(true);
    wrapper.environment().put("PATH", folder + "/bin:" + System.getenv("PATH"));
    wrapper.environment().put("MAVEN_USER_HOME", folder + "/home");
    return new String(wrapper.start().getInputStream().readAllBytes(), UTF_8);
  }

  private void script(String path, String line) throws Exception {
    Path file = folder.resolve(path);
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, "#!/bin/sh\n" + line + "\n").toFile().setExecutable(true))
        .isTrue();
  }
}
