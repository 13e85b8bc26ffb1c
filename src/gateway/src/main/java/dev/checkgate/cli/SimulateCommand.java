package dev.checkgate.cli;

import dev.checkgate.settings.InstanceVariables;
import dev.checkgate.settings.StartupException;
import dev.checkgate.tools.simulator.Simulator;
import dev.checkgate.tools.simulator.SimulatorWarmUp;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.netty.ChannelBindException;

@Command(
    name = "simulate",
    description = "Runs the simulated validator alone, over HTTP/1.1 and h2c.")
public final class SimulateCommand implements Callable<Integer> {
  @Option(
      names = "--listen",
      paramLabel = "ADDRESS",
      defaultValue = "${env:LISTEN_ADDR:-:9000}",
      description = "host:port or :port (default: LISTEN_ADDR, or else :9000).")
  private String listen = "";

  @Mixin private SimulatorOptions options = new SimulatorOptions();

  @Override
  public Integer call() throws InterruptedException {
    var address = SimulatorOptions.parsed("--listen", () -> InstanceVariables.address(listen));
    String name = InstanceVariables.backendName(System.getenv(InstanceVariables.BACKEND_NAME));
    var behaviour = options.behaviour();
    SimulatorWarmUp.run(Duration.ofSeconds(2));
    try (var simulator = new Simulator(address, name, behaviour)) {
      System.out.println(
          "Simulating a validator at http://" + Launcher.reachable(simulator.address()));
      return Launcher.runUntilStopped();
    } catch (ChannelBindException taken) {
      throw new StartupException("--listen: cannot listen on " + listen + ". Is the port taken?");
    }
  }
}
