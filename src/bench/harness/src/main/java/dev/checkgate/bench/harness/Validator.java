package dev.checkgate.bench.harness;

import dev.checkgate.tools.simulator.Behaviour;
import dev.checkgate.tools.simulator.Simulator;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The simulator, inside the harness so that it is equally warm for every subject. */
final class Validator implements AutoCloseable {
  static final String NAME = "validator";
  static final String LATENCY = "100ms-200ms";
  static final String UNLIMITED = "0";

  private Simulator simulator = start(0, LATENCY, UNLIMITED);

  String address() {
    return "127.0.0.1:" + simulator.address().getPort();
  }

  /** Starts afresh on the same port, with an empty queue. */
  void become(String latency, String workers) {
    int port = simulator.address().getPort();
    simulator.close();
    simulator = start(port, latency, workers);
  }

  private static Simulator start(int port, String latency, String workers) {
    var behaviour =
        new Behaviour(Behaviour.Latency.parse(latency), Behaviour.Workers.parse(workers), 0);
    return new Simulator(
        new InetSocketAddress(InetAddress.getLoopbackAddress(), port), NAME, behaviour);
  }

  @Override
  public void close() {
    simulator.close();
  }
}
