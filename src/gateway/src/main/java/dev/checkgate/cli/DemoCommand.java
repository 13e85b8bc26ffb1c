package dev.checkgate.cli;

import dev.checkgate.lifecycle.CheckgateApplication;
import dev.checkgate.settings.InstanceVariables;
import dev.checkgate.settings.StartupException;
import dev.checkgate.tools.simulator.Behaviour;
import dev.checkgate.tools.simulator.Simulator;
import dev.checkgate.tools.simulator.SimulatorWarmUp;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.env.DefaultPropertiesPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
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
      Map.of("checkgate.warm-up", "2s", "checkgate.drain", "0s");

  @Mixin private SimulatorOptions options = new SimulatorOptions();
  @Unmatched private List<String> flags = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    Behaviour behaviour = options.behaviour();
    return Launcher.start(
        CheckgateApplication.class,
        flags,
        context -> addSimulator(context.getEnvironment(), behaviour),
        context -> Launcher.serve(context, DemoCommand::printBanner));
  }

  /** The simulator lives as long as the process. */
  private static void addSimulator(ConfigurableEnvironment environment, Behaviour behaviour) {
    if (Binder.get(environment).bind(URLS, Bindable.listOf(String.class)).isBound()) {
      throw new StartupException(URLS + " is set, and 'demo' would not call it. Run 'serve'.");
    }
    String name =
        InstanceVariables.backendName(environment.getProperty(InstanceVariables.BACKEND_NAME));
    SimulatorWarmUp.run(Duration.ZERO);
    var simulator =
        new Simulator(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), name, behaviour);
    Map<String, Object> defaults = new HashMap<>(DEFAULTS);
    defaults.put(URLS, "h2c://" + Launcher.reachable(simulator.address()) + "/validate");
    if (environment.getProperty(InstanceVariables.LISTEN_ADDR, "").isBlank()) {
      defaults.put("server.address", "127.0.0.1");
    }
    DefaultPropertiesPropertySource.addOrMerge(defaults, environment.getPropertySources());
  }

  private static void printBanner(Launcher.Addresses addresses) {
    System.out.printf(
        """

        Checkgate is ready, in front of a simulated validator. Try:

          curl -H 'Content-Type: application/json' -d '{"request_id":"hello"}' %s

        """,
        addresses.checkUrl());
    addresses
        .management()
        .ifPresent(
            at ->
                System.out.printf(
                    "Status page: http://%1$s/%nMetrics:     http://%1$s/metrics%n%n", at));
  }
}
