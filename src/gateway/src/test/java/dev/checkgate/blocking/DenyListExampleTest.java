package dev.checkgate.blocking;

import static dev.checkgate.support.TestGateway.HTTP1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.checkgate.support.CheckgateProcess;
import dev.checkgate.support.StubValidator;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the documented example as its page says, and runs it in a gateway that has no driver. */
class DenyListExampleTest {
  private static final String EXAMPLE = "docs/examples/deny-list";

  @TempDir private Path folder;

  @Test
  void deniesListedAccountsAndPassesTheRestOn() throws Exception {
    Path plugins = Files.createDirectory(folder.resolve("plugins"));
    run("javac", "-cp", releasedApi(), "-d", folder + "/classes", EXAMPLE + "/DenyList.java");
    run(
        "jar",
        "-cf",
        plugins + "/deny-list.jar",
        "-C",
        folder + "/classes",
        ".",
        "-C",
        EXAMPLE,
        "META-INF");
    Files.copy(
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
        plugins.resolve("h2.jar"));
    String database = "jdbc:h2:" + folder.resolve("db");
    try (var connection = DriverManager.getConnection(database)) {
      connection
          .createStatement()
          .execute(
              "CREATE TABLE deny_list (account VARCHAR); INSERT INTO deny_list VALUES ('a-13')");
    }
    try (var validator = new StubValidator();
        var gateway =
            new CheckgateProcess(
                Map.of("DENY_LIST_JDBC_URL", database),
                "--checkgate.blocking.jars=" + plugins,
                "--checkgate.validator.urls=" + validator.url("http"))) {
      var request =
          HttpRequest.newBuilder(URI.create(gateway.await("checks at (\\S+),")))
              .POST(BodyPublishers.ofString("sent on"));
      assertThat(
              HTTP1
                  .send(request.setHeader("x-account", "a-13").build(), BodyHandlers.ofString())
                  .statusCode())
          .isEqualTo(403);
      assertThat(validator.received()).isZero();
      assertThat(
              HTTP1
                  .send(
                      request.setHeader("x-account", "' OR ''='").build(), BodyHandlers.ofString())
                  .body())
          .isEqualTo("sent on");
    }
  }

  @Test
  void aPlaceWithoutACheckIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Plugins(List.of(folder)))
        .withMessageContaining("no jar lists a check");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Plugins(List.of(folder.resolve("gone.jar"))))
        .withMessageContaining("gone.jar does not exist");
  }

  /** A plug-in is built against the interface of the first release, and must go on loading. */
  private String releasedApi() throws IOException {
    Path source =
        Files.copy(
            Path.of("src/gateway/src/test/resources/BlockingCheck-0.1.0.txt"),
            folder.resolve("BlockingCheck.java"));
    String classes = folder.resolve("api").toString();
    run("javac", "-proc:none", "-d", classes, source.toString());
    return classes;
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
