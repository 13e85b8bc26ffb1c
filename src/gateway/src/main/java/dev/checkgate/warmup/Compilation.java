package dev.checkgate.warmup;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.function.LongSupplier;

/** Tells when the JIT has compiled what the warm-up runs. */
final class Compilation {
  /** The JIT optimises a method after some 5000 calls, and may rest until then. */
  static final long LEAST_CHECKS = 13_000;

  /** A compilation's time counts only once it ends, so shorter periods would mislead. */
  private static final long PERIOD_NANOS = SECONDS.toNanos(1);

  private record Reading(long at, long compiling) {}

  private final LongSupplier clock;
  private final LongSupplier compilingNanos;
  private final ArrayDeque<Reading> lastPeriod = new ArrayDeque<>();
  private Reading before;

  Compilation(LongSupplier nanoClock, LongSupplier compilingNanos) {
    this.clock = nanoClock;
    this.compilingNanos = compilingNanos;
    this.before = new Reading(nanoClock.getAsLong(), compilingNanos.getAsLong());
  }

  static Compilation ofThisJvm() {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    return new Compilation(
        System::nanoTime,
        () -> jit == null ? 0 : MILLISECONDS.toNanos(jit.getTotalCompilationTime()));
  }

  /**
   * Whether the code is hot and the compiler has had time to spare, so that no backlog is left. To
   * be asked again and again, with the number of checks so far.
   */
  boolean hasSettled(long checks) {
    var now = new Reading(clock.getAsLong(), compilingNanos.getAsLong());
    lastPeriod.add(now);
    while (now.at() - lastPeriod.element().at() >= PERIOD_NANOS) {
      before = lastPeriod.remove();
    }
    long period = now.at() - before.at();
    return checks >= LEAST_CHECKS
        && period >= PERIOD_NANOS
        && now.compiling() - before.compiling() < period;
  }
}
