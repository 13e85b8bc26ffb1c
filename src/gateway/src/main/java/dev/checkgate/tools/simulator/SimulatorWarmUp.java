package dev.checkgate.tools.simulator;

import dev.checkgate.io.EventLoops;
import dev.checkgate.tools.load.wire.ClosedLoop;
import dev.checkgate.tools.load.wire.Target;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;

/** A cold JVM would add more to the first checks than the latency it is to simulate. */
public final class SimulatorWarmUp {
  private static final int CALLERS_PER_PROTOCOL = 16;

  private SimulatorWarmUp() {}

  /** Drives a throwaway simulator, so that the real one's figures start from nothing. */
  public static void run(Duration length) {
    var instant = new Behaviour(Behaviour.Latency.parse("0"), Behaviour.Workers.parse("0"), 0);
    try (var loops = new EventLoops("warm-up", 1);
        var simulator =
            new Simulator(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), "warm-up", instant);
        var http1 = callers("http", simulator, loops, length);
        var http2 = callers("h2c", simulator, loops, length)) {
      http1.await();
      http2.await();
    }
  }

  private static ClosedLoop callers(
      String scheme, Simulator simulator, EventLoops loops, Duration length) {
    URI url = URI.create(scheme + "://" + NetUtil.toSocketAddressString(simulator.address()));
    return new ClosedLoop(
        Target.of(url, 0), loops.group().next(), CALLERS_PER_PROTOCOL, n -> 0, length);
  }
}
