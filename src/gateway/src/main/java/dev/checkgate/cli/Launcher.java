package dev.checkgate.cli;

import dev.checkgate.lifecycle.Logs;
import dev.checkgate.server.Readiness;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.settings.Settings;
import dev.checkgate.settings.SettingsFailureAnalyzer;
import dev.checkgate.settings.StartupException;
import dev.checkgate.telemetry.ManagementServer;
import dev.checkgate.warmup.WarmUp;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import picocli.CommandLine;
import reactor.core.publisher.Hooks;

/** Starts the Spring application of a command. */
final class Launcher {

  /**
   * Where a gateway that is ready can be reached.
   *
   * @param management the management port's host and port, unless it is turned off
   */
  record Addresses(String checkUrl, Optional<String> management) {}

  /** What a command does with its application. Returns the exit code. */
  interface Started {
    int with(ConfigurableApplicationContext context) throws InterruptedException;
  }

  private Launcher() {}

  /** If start-up fails, Spring Boot says why, and this returns the exit code. */
  static int start(
      Class<?> application,
      List<String> flags,
      ApplicationContextInitializer<ConfigurableApplicationContext> prepare,
      Started then)
      throws InterruptedException {
    for (String flag : flags) {
      // Spring would pass over these in silence.
      if (!flag.matches("(?s)--([^=]+\\.[^=]+|LISTEN_ADDR|BACKEND_NAME)=.*")) {
        // Anything but a flag may be the rest of a secret that lacked its quotes.
        String name =
            flag.startsWith("--") ? flag.split("=", 2)[0] : "Argument " + (flags.indexOf(flag) + 1);
        throw new StartupException(name + " is not of the form --checkgate.some.key=value.");
      }
    }
    // An exchange that fails after its timeout has nobody left to tell.
    Hooks.onErrorDropped(late -> LoggerFactory.getLogger(Launcher.class).debug("Late error", late));
    ConfigurableApplicationContext context;
    try {
      context =
          new SpringApplicationBuilder(application)
              .web(WebApplicationType.NONE)
              .bannerMode(Banner.Mode.OFF)
              .logStartupInfo(false)
              .properties(Logs.defaults())
              .listeners(new Logs())
              .initializers(prepare)
              .run(flags.toArray(String[]::new));
    } catch (RuntimeException reported) {
      return new SettingsFailureAnalyzer().analyze(reported) != null
          ? CommandLine.ExitCode.USAGE
          : CommandLine.ExitCode.SOFTWARE;
    }
    return then.with(context);
  }

  /** Says where the gateway is once it is ready, and runs until it is stopped. */
  static int serve(ConfigurableApplicationContext context, Consumer<Addresses> announce)
      throws InterruptedException {
    var addresses = addresses(context);
    Readiness readiness = context.getBean(Readiness.class);
    context.getBean(WarmUp.class).await();
    if (readiness.phase() == Readiness.Phase.READY) {
      announce.accept(addresses);
    }
    return runUntilStopped();
  }

  private static Addresses addresses(ConfigurableApplicationContext context) {
    String traffic = reachable(context.getBean(TrafficServer.class).address());
    return new Addresses(
        context.getBean(Settings.class).checkUrl(traffic),
        context.getBeanProvider(ManagementServer.class).stream()
            .findAny()
            .map(server -> reachable(server.address())));
  }

  /** An address as this machine would call it. */
  static String reachable(InetSocketAddress address) {
    return address.getAddress().isAnyLocalAddress()
        ? "localhost:" + address.getPort()
        : NetUtil.toSocketAddressString(address.getAddress().getHostAddress(), address.getPort());
  }

  /** The servers run on daemon threads, so the command's own thread keeps the JVM alive. */
  static int runUntilStopped() throws InterruptedException {
    new CountDownLatch(1).await();
    return 0;
  }
}
