package dev.checkgate.config;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;

/** Tells when the JIT has compiled what the warm-up runs. */
final class Compilation {
  /** The JIT optimises a method after some 5000 calls, and may rest until then. */
  static final long LEAST_CHECKS = 12_000;

  /** A compilation's time counts only once it ends, so shorter periods would mislead. */
  private static final long PERIOD_NANOS = SECONDS.toNanos(1);

  /** Below this share of the time, compilations no longer queue. */
  private static final double SETTLED_SHARE = 0.6;

  private final LongSupplier clock;
  private final LongSupplier compilingNanos;
  private long periodBeganAt;
  private long compilingBefore;

  Compilation(LongSupplier nanoClock, LongSupplier compilingNanos) {
    this.clock = nanoClock;
    this.compilingNanos = compilingNanos;
    this.periodBeganAt = nanoClock.getAsLong();
    this.compilingBefore = compilingNanos.getAsLong();
  }

  static Compilation ofThisJvm() {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    return new Compilation(
        System::nanoTime,
        () -> jit == null ? 0 : MILLISECONDS.toNanos(jit.getTotalCompilationTime()));
  }

  /** To be asked again and again, with the number of checks so far. */
  boolean hasSettled(long checks) {
    long period = clock.getAsLong() - periodBeganAt;
    if (period < PERIOD_NANOS) {
      return false;
    }
    long compiling = compilingNanos.getAsLong() - compilingBefore;
    periodBeganAt += period;
    compilingBefore += compiling;
    return checks >= LEAST_CHECKS && compiling < SETTLED_SHARE * period;
  }
}
