package dev.checkgate.status;

import com.sun.management.OperatingSystemMXBean;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.server.Readiness;
import dev.checkgate.server.TrafficServer;
import java.lang.management.ManagementFactory;
import java.time.Instant;

/**
 * What all routes share, as it is at one sample.
 *
 * @param time by the wall clock, which may be set while the gateway runs
 * @param cpuNanos the CPU time used so far, divided by the number of cores
 * @param bodyMemory the share of the budget that is held
 * @param reloadRefused whether the settings in force are older than the files
 */
public record Instance(
    String name,
    Readiness.Phase phase,
    Instant time,
    long cpuNanos,
    double bodyMemory,
    int connections,
    boolean reloadRefused) {

  public static Instance read(
      String name,
      Readiness readiness,
      TrafficServer server,
      MemoryBudget memory,
      boolean reloadRefused) {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return new Instance(
        name,
        readiness.phase(),
        Instant.now(),
        system.getProcessCpuTime() / system.getAvailableProcessors(),
        (double) memory.held() / memory.capacity(),
        server.connectionCount(),
        reloadRefused);
  }
}
