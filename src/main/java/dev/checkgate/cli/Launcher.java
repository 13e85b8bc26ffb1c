package dev.checkgate.cli;

import dev.checkgate.config.Gateway;
import dev.checkgate.config.Setup;
import dev.checkgate.config.StartupException;
import dev.checkgate.io.EventLoops;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.slf4j.LoggerFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootExceptionReporter;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.NestedExceptionUtils;
import reactor.core.publisher.Hooks;

/**
 * What {@code serve} and {@code demo} share. Spring Boot supplies settings, logging and the
 * shutdown hook; the gateway is plain objects, so there is nothing to scan or to auto-configure.
 */
final class Launcher {
  private Launcher() {}

  /** Keeps Boot from printing a stack trace: {@link #boot} says what was wrong. */
  static final class QuietFailure implements SpringBootExceptionReporter {
    @Override
    public boolean reportException(Throwable failure) {
      return true;
    }
  }

  static ConfigurableApplicationContext boot(List<String> flags, Map<String, Object> defaults) {
    for (String flag : flags) {
      // Spring would pass over these in silence.
      if (!flag.matches("(?s)--([^=]+\\.[^=]+|LISTEN_ADDR|BACKEND_NAME)=.*")) {
        throw new StartupException(
            flag.split("=", 2)[0] + " is not of the form --checkgate.some.key=value.");
      }
    }
    var application = new SpringApplication(SslAutoConfiguration.class);
    application.setWebApplicationType(WebApplicationType.NONE);
    application.setBannerMode(Banner.Mode.OFF);
    application.setLogStartupInfo(false);
    application.setDefaultProperties(defaults);
    try {
      return application.run(flags.toArray(String[]::new));
    } catch (RuntimeException failure) {
      String cause =
          String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure).getMessage());
      // A YAML error quotes the line, indented, and the line may hold a password.
      throw new StartupException(cause.replaceAll("(?m)^ {4}.*\\R?", ""));
    }
  }

  static Setup setup(ConfigurableApplicationContext context) {
    return Setup.read(context.getEnvironment(), context.getBean(SslBundles.class));
  }

  /** Returns once the gateway is ready. It drains when the JVM is told to stop. */
  static Gateway start(ConfigurableApplicationContext context, Setup setup) {
    // An exchange that fails after its timeout has nobody left to tell.
    Hooks.onErrorDropped(late -> LoggerFactory.getLogger(Launcher.class).debug("Late error", late));
    // One for each core: a single loop was no cheaper.
    var loops = new EventLoops("checkgate", Runtime.getRuntime().availableProcessors());
    var gateway = new Gateway(setup, loops);
    context.addApplicationListener(
        event -> {
          if (event instanceof ContextClosedEvent) {
            gateway.drainAndClose();
          }
        });
    gateway.becomeReady();
    return gateway;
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
