package dev.checkgate.recipes;

import dev.checkgate.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CaddyIT extends RealProxyContract {
  /** The admin port is fixed, and another Caddy may have it. */
  private static final String OPTIONS = "{\n\tadmin off\n}\n";

  @Override
  Program launch() throws IOException {
    Path file = Files.writeString(scratch.resolve("Caddyfile"), OPTIONS + recipe.text("Caddyfile"));
    return new Program(
        List.of("caddy", "run", "--adapter", "caddyfile", "--config", file.toString()),
        Map.of("XDG_CONFIG_HOME", scratch.toString(), "XDG_DATA_HOME", scratch.toString()));
  }

  @Override
  int shown(int status) {
    return status;
  }

  /** From 2.9 to 2.11.1, copy_headers does nothing for a header that the approval lacks. */
  @Test
  void theVisitorsUserIsRemovedEvenIfCopyHeadersDoesNothing() throws Exception {
    recipe.replace("copy_headers X-User", "");
    anApprovalThatNamesNobodyGivesTheAppNoUser();
  }

  /** Caddy orders directives by kind, and runs a handle block before a route block. */
  @Test
  void anAppInsideAHandleBlockIsGuardedToo() throws Exception {
    recipe.replace("reverse_proxy 127.0.0.1:3000", "handle {\nreverse_proxy 127.0.0.1:3000\n}");
    anApprovalThatNamesNobodyGivesTheAppNoUser();
  }
}
