package dev.checkgate.cli;

import dev.checkgate.lifecycle.CheckgateApplication;
import dev.checkgate.lifecycle.Reloader;
import dev.checkgate.settings.RouteSettings;
import dev.checkgate.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;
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
      "  --checkgate.path=/check          or a prefix, such as '/**'",
      "  --checkgate.methods=POST         a list, or '*'",
      "  --checkgate.validator.timeout=250ms",
      "  --checkgate.sla=300ms",
      "  --checkgate.bulkhead.max-concurrent=2000",
      "  --checkgate.rate-limit.per-second=10000",
      "  --server.port=9000",
      "  --management.server.port=9001",
      "docs/settings.md has the rest. SIGHUP reads the settings files again."
    })
public final class ServeCommand implements Callable<Integer> {
  @Unmatched private List<String> flags = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    // From the first moment, because by default the signal would end the process.
    var hangUps = new HangUps();
    return Launcher.start(
        CheckgateApplication.class,
        flags,
        context -> {},
        context -> {
          Settings settings = context.getBean(Settings.class);
          warnOfUnusedProxy(settings);
          settings.routes().forEach(ServeCommand::warnOfOpenBackup);
          hangUps.onEach(context.getBean(Reloader.class)::reload);
          return Launcher.serve(context, ServeCommand::announce);
        });
  }

  /**
   * Most programs follow this variable, but it is seldom meant for validators inside the network.
   */
  private static void warnOfUnusedProxy(Settings settings) {
    boolean set =
        Stream.of("HTTPS_PROXY", "https_proxy").map(System::getenv).anyMatch(StringUtils::hasText);
    settings.routes().stream()
        .flatMap(route -> route.upstreams().stream())
        .filter(
            upstream ->
                set && !upstream.urls().isEmpty() && upstream.properties().proxy().isEmpty())
        .map(upstream -> upstream.key("proxy"))
        .findFirst()
        .ifPresent(
            key ->
                LoggerFactory.getLogger(ServeCommand.class)
                    .warn(
                        "HTTPS_PROXY is set, but not used. To call validators through a proxy, set {}",
                        key));
  }

  private static void warnOfOpenBackup(RouteSettings route) {
    if (!route.backup().urls().isEmpty()
        && route.backup().forwardsAll()
        && !route.validators().forwardsAll()) {
      LoggerFactory.getLogger(ServeCommand.class)
          .warn(
              "The backup gets every header of the caller's, unlike the validator. Set {}",
              route.backup().key("forward-headers"));
    }
  }

  private static void announce(Launcher.Addresses at) {
    LoggerFactory.getLogger(ServeCommand.class)
        .info(
            "Ready: checks at {}, {}",
            at.checkUrl(),
            at.management()
                .map("status page at http://%1$s/, metrics at http://%1$s/metrics"::formatted)
                .orElse("no management port"));
  }
}
