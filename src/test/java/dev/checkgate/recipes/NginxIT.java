package dev.checkgate.recipes;

import dev.checkgate.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

class NginxIT extends RealProxyContract {
  /**
   * One process, so that none outlives the test, and no files outside the test's folder. It lets
   * underscores through, as a user's http block may.
   */
  private static final String MAIN =
      """
      daemon off;
      master_process off;
      pid nginx.pid;
      events {}
      http {
        access_log off;
        underscores_in_headers on;
        client_body_temp_path temp;
        proxy_temp_path temp;
        fastcgi_temp_path temp;
        scgi_temp_path temp;
        uwsgi_temp_path temp;
        include recipe.conf;
      }
      """;

  @Override
  Program launch() throws IOException {
    Files.writeString(scratch.resolve("recipe.conf"), recipe.text("nginx.conf"));
    Path main = Files.writeString(scratch.resolve("main.conf"), MAIN);
    return new Program(
        List.of("nginx", "-e", "stderr", "-p", scratch.toString(), "-c", main.toString()),
        Map.of());
  }

  @Override
  int shown(int status) {
    return List.of(200, 401, 403).contains(status) ? status : 500;
  }
}
