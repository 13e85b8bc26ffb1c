package dev.checkgate.tools.load;

import dev.checkgate.tools.load.Ending.Kind;
import dev.checkgate.tools.load.Result.Group;
import dev.checkgate.tools.load.wire.Part;
import dev.checkgate.tools.load.wire.Target;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** Counts one run in bounded memory. Times come in as nanoseconds and are kept as microseconds. */
final class Tally {
  private static final long SECOND = 1_000_000_000;
  private static final int MAX_SLICES = 600;

  private final Plan plan;
  private final Target target;
  private final Expected expected;
  private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private final int sliceSeconds;
  private final long sla;

  /** A delay on the sending side matters once it takes a tenth of the SLA. */
  private final long tolerance;

  private final Histogram all = new Histogram(3);
  private final Histogram lag = new Histogram(3);
  private final Outcomes outcomes = new Outcomes();
  private final List<Outcomes> outcomesByPart;
  private final LatencyByLabel backends = new LatencyByLabel();
  private final List<Slice> slices = new ArrayList<>();
  private long lagged;
  private long leftLate;
  private long noSocket;
  private long firstAnswer = Long.MAX_VALUE;
  private long lastAnswer;

  private static final class Slice {
    final Histogram success = new Histogram(2);
    long sent;
    long onTime;
    long refused;
    long failed;
    long completed;
  }

  Tally(Plan plan, Target target, Expected expected) {
    this.plan = plan;
    this.target = target;
    this.expected = expected;
    this.outcomesByPart = target.request().mix().stream().map(part -> new Outcomes()).toList();
    this.sliceSeconds = (int) ((plan.duration().toMillis() - 1) / 1000 / MAX_SLICES) + 1;
    this.sla = plan.sla().toNanos();
    this.tolerance = sla / 10;
  }

  void issued(long dueAfter, long lateBy) {
    slice(dueAfter).sent++;
    lag.recordValue(lateBy / 1000);
    if (lateBy > tolerance) {
      lagged++;
    }
  }

  void ended(int part, long dueAfter, long leftAfter, long latency, Ending ending) {
    long micros = latency / 1000;
    Slice slice = slice(dueAfter);
    boolean withinSla = latency <= sla;
    if (ending.kind() == Kind.SUCCESS) {
      slice.success.recordValue(micros);
      slice(dueAfter + latency).completed++;
      firstAnswer = Math.min(firstAnswer, dueAfter + latency);
      lastAnswer = Math.max(lastAnswer, dueAfter + latency);
      if (withinSla) {
        slice.onTime++;
      }
    } else if (ending.kind() == Kind.REFUSED) {
      slice.refused++;
    } else {
      slice.failed++;
    }
    all.recordValue(micros);
    outcomes.record(ending, micros, withinSla);
    if (!outcomesByPart.isEmpty()) {
      outcomesByPart.get(part).record(ending, micros, withinSla);
    }
    if (ending.backend() != null) {
      backends.record(ending.backend(), micros);
    }
    if (leftAfter > tolerance) {
      leftLate++;
    }
    if (ending.equals(Ending.NO_SOCKET)) {
      noSocket++;
    }
  }

  Generator.Progress progress(int second) {
    return new Generator.Progress(second, lag.getTotalCount(), outcomes.count(), outcomes.onTime());
  }

  /** {@code span} is how long checks were sent for. */
  Result result(String protocol, long span) {
    long sent = lag.getTotalCount();
    Group success = outcomes.success();
    return new Result(
        target.label(),
        target.request().method().name(),
        target.request().grpc(),
        protocol,
        startedAt.toString(),
        plan.rate(),
        plan.arrivals().toString(),
        span / 1e9,
        sla / 1e6,
        expected.label(),
        sent,
        outcomes.onTime(),
        100.0 * outcomes.onTime() / sent,
        1e9 * success.count() / Math.max(span, lastAnswer - firstAnswer),
        group(all).meanMs(),
        ms(all, 50),
        ms(all, 90),
        ms(all, 99),
        ms(all, 99.9),
        ms(all, 100),
        success,
        outcomes.byLabel(),
        backends.largestFirst(),
        IntStream.range(0, outcomesByPart.size()).mapToObj(this::partResult).toList(),
        new Result.Sender(
            lagged > sent / 100,
            ms(lag, 99),
            ms(lag, 100),
            Math.max(0, leftLate - lagged),
            noSocket),
        percentiles(all),
        outcomes.successPercentiles(),
        timeline(span));
  }

  private Result.PartResult partResult(int index) {
    Part part = target.request().mix().get(index);
    Outcomes ended = outcomesByPart.get(index);
    return new Result.PartResult(
        part.label(),
        part.weight(),
        ended.count(),
        ended.onTime(),
        ended.count() == 0 ? null : 100.0 * ended.onTime() / ended.count(),
        ended.success(),
        ended.byLabel());
  }

  private List<Result.Slice> timeline(long span) {
    List<Result.Slice> timeline = new ArrayList<>();
    long length = sliceSeconds * SECOND;
    for (long from = 0; from < span; from += length) {
      Slice slice = slice(from);
      timeline.add(
          new Result.Slice(
              (int) (from / SECOND),
              Math.min(length, span - from) / 1e9,
              slice.sent,
              slice.onTime,
              slice.success.getTotalCount() - slice.onTime,
              slice.refused,
              slice.failed,
              slice.completed,
              group(slice.success),
              slice.success));
    }
    return timeline;
  }

  private Slice slice(long after) {
    int index = (int) Math.min(after / SECOND / sliceSeconds, MAX_SLICES);
    while (slices.size() <= index) {
      slices.add(new Slice());
    }
    return slices.get(index);
  }

  static Group group(Histogram latency) {
    return new Group(
        latency.getTotalCount(),
        Math.rint(latency.getMean() / 100) / 10,
        ms(latency, 50),
        ms(latency, 99));
  }

  static List<Result.Percentile> percentiles(Histogram latency) {
    return DoubleStream.of(0, 25, 50, 75, 90, 95, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.99)
        .mapToObj(percentile -> new Result.Percentile(percentile, ms(latency, percentile)))
        .toList();
  }

  private static double ms(Histogram latency, double percentile) {
    return Math.rint(latency.getValueAtPercentile(percentile) / 100.0) / 10;
  }
}
