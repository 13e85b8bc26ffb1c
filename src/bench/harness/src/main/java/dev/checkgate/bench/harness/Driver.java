package dev.checkgate.bench.harness;

import dev.checkgate.bench.harness.Running.Usage;
import dev.checkgate.tools.load.Generator;
import dev.checkgate.tools.load.Plan;
import dev.checkgate.tools.load.Result;
import dev.checkgate.tools.load.Result.Slice;
import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Drives one route of a running subject, and reads the subject's usage each second. */
final class Driver implements AutoCloseable {
  static final Duration SLA = Duration.ofMillis(300);
  private static final Duration GIVE_UP = Duration.ofSeconds(2);

  /** Above the 2400 that 8000 a second can need, yet a bound on what a stalled subject piles up. */
  private static final int CONNECTIONS = 4000;

  /** A finished run. {@code usage} has an entry for its start and for each second's end. */
  record Recording(Result result, List<Usage> usage, double readySeconds) {
    /** The figures of the seconds from {@code from} up to {@code to}. */
    Sample sample(int step, int from, int to) {
      List<Slice> slices = result.timeline().subList(from, to);
      List<Usage> during = usage.subList(from, to + 1);
      double seconds = to - from;
      long sent = slices.stream().mapToLong(Slice::sent).sum();
      long onTime = slices.stream().mapToLong(Slice::onTime).sum();
      Result.Group latency = Slice.success(slices);
      return new Sample(
          step,
          onTime / seconds,
          100.0 * onTime / sent,
          slices.stream().mapToLong(Slice::completed).sum() / seconds,
          latency.p50Ms(),
          latency.p99Ms(),
          (double) (during.getLast().cpuMicros() - during.getFirst().cpuMicros()) / sent,
          during.stream().mapToDouble(Usage::residentMib).max().orElseThrow(),
          during.stream().mapToLong(Usage::threads).max().orElseThrow(),
          readySeconds,
          result.generator().bottleneck(),
          slices.stream().map(Slice::onTime).toList());
    }
  }

  private final Running subject;
  private final Generator generator;
  private boolean swamped;

  Driver(Running subject, String path) throws IOException {
    this.subject = subject;
    this.generator = new Generator(Target.of(subject.url(path), CONNECTIONS));
  }

  Recording run(int rate, int seconds) throws IOException, InterruptedException {
    if (swamped) {
      subject.settle();
    }
    List<Usage> usage = new ArrayList<>(List.of(subject.usage()));
    Result result =
        generator.run(
            new Plan(rate, Duration.ofSeconds(seconds), SLA, GIVE_UP),
            progress -> {
              usage.add(subject.usage());
              return true;
            });
    usage.add(subject.usage());
    subject.requireAlive();
    swamped = result.onTimePercent() < 90;
    return new Recording(result, usage, subject.readySeconds());
  }

  @Override
  public void close() {
    generator.close();
  }
}
