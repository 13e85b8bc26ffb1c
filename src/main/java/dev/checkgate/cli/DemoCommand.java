package dev.checkgate.cli;

import dev.checkgate.config.Gateway;
import dev.checkgate.config.InstanceVariables;
import dev.checkgate.config.Setup;
import dev.checkgate.config.StartupException;
import dev.checkgate.tools.simulator.Simulator;
import dev.checkgate.tools.simulator.SimulatorWarmUp;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.MapPropertySource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Unmatched;

@Command(
    name = "demo",
    description = "Runs the gateway with a simulated validator inside the process.",
    footer = {"", "It also takes the settings of 'serve', except checkgate.validator.urls."})
public final class DemoCommand implements Callable<Integer> {
  private static final String URLS = "checkgate.validator.urls";
  private static final Map<String, Object> DEFAULTS =
      Map.of(
          InstanceVariables.LISTEN_ADDR,
          "127.0.0.1:9000",
          "checkgate.warm-up",
          "2s",
          "checkgate.drain",
          "0s");

  @Mixin private SimulatorOptions options = new SimulatorOptions();
  @Unmatched private List<String> flags = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    var context = Launcher.boot(flags, DEFAULTS);
    var environment = context.getEnvironment();
    if (Binder.get(environment).bind(URLS, Bindable.listOf(String.class)).isBound()) {
      throw new StartupException(URLS + " is set, and 'demo' would not call it. Run 'serve'.");
    }
    String name =
        InstanceVariables.backendName(environment.getProperty(InstanceVariables.BACKEND_NAME));
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (var simulator = new Simulator(loopback, name, options.behaviour())) {
      String url = "h2c://" + Launcher.reachable(simulator.address()) + "/validate";
      environment.getPropertySources().addFirst(new MapPropertySource("demo", Map.of(URLS, url)));
      Setup setup = Launcher.setup(context);
      SimulatorWarmUp.run(Duration.ZERO);
      printBanner(setup, Launcher.start(context, setup));
      return Launcher.runUntilStopped();
    }
  }

  private static void printBanner(Setup setup, Gateway gateway) {
    System.out.printf(
        """

        Checkgate is ready, in front of a simulated validator. Try:

          curl -H 'Content-Type: application/json' -d '{"request_id":"hello"}' %s

        """,
        setup.checkUrl(Launcher.reachable(gateway.address())));
    gateway
        .managementAddress()
        .ifPresent(
            at ->
                System.out.printf(
                    "Status page: http://%1$s/%nMetrics:     http://%1$s/metrics%n%n",
                    Launcher.reachable(at)));
  }
}
