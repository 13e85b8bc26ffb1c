package dev.checkgate.cli;

import dev.checkgate.config.Gateway;
import dev.checkgate.config.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;

@Command(
    name = "serve",
    description = "Runs the gateway. This is the default command.",
    customSynopsis = "checkgate serve --checkgate.validator.urls=URL[,URL...] [--KEY=VALUE...]",
    footer = {
      "",
      "Settings are Spring Boot properties: flags, variables or application.yml.",
      "  --checkgate.validator.urls=URL   http://, h2c:// or https://, with its path",
      "  --checkgate.validator.timeout=250ms",
      "  --checkgate.sla=300ms",
      "  --checkgate.bulkhead.max-concurrent=2000",
      "  --checkgate.rate-limit.per-second=10000",
      "  --management.server.port=9001",
      "LISTEN_ADDR (default :9000) is where it listens. docs/settings.md has the rest."
    })
public final class ServeCommand implements Callable<Integer> {
  @Unmatched private List<String> flags = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    var context = Launcher.boot(flags, Map.of());
    Setup setup = Launcher.setup(context);
    Gateway gateway = Launcher.start(context, setup);
    LoggerFactory.getLogger(ServeCommand.class)
        .info(
            "Ready: checks at {}, {}",
            setup.checkUrl(Launcher.reachable(gateway.address())),
            gateway
                .managementAddress()
                .map(
                    at ->
                        "status page at http://%1$s/, metrics at http://%1$s/metrics"
                            .formatted(Launcher.reachable(at)))
                .orElse("no management port"));
    return Launcher.runUntilStopped();
  }
}
