package dev.checkgate.bench.stages;

import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Request;
import dev.checkgate.check.Response;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.AdaptiveLimit;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.protocol.PlainHttp;
import dev.checkgate.route.ForwardedHeaders;
import dev.checkgate.route.Stages;
import dev.checkgate.route.Upstream;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.ReadOnlyHttpHeaders;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;
import reactor.core.publisher.Mono;

/** Checks through one route's stages, to two validators that answer at once. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgs = {"-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"})
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 10, time = 1)
public class StagesBenchmark {
  private static final Duration SLA = Duration.ofMillis(300);
  private static final Duration TIMEOUT = Duration.ofMillis(250);
  private static final Request REQUEST =
      new Request(
          "id",
          HttpMethod.POST,
          "/check",
          "",
          null,
          new ReadOnlyHttpHeaders(false),
          FixedHeaders.NONE,
          new byte[0]);
  private static final Mono<Outcome> ANSWER =
      Mono.just(
          new Outcome.Answered(
              new Response(200, EmptyHttpHeaders.INSTANCE, new byte[0]),
              Health.HEALTHY,
              Outcome.Source.VALIDATOR));

  /** JMH's tokens of CPU for each check, in place of the socket work that loops do not share. */
  @Param({"0", "5000"})
  public int otherWork;

  private final Checker stages = assemble();

  /** What one event loop has to itself. */
  @State(Scope.Thread)
  public static class Loop {
    private final IdleTimers scheduler = new IdleTimers();
    private final MemoryBudget.Account memory = new MemoryBudget(0).open();
    private boolean answered;
  }

  @Benchmark
  @Threads(1)
  public void oneThread(Loop loop) {
    check(loop);
  }

  @Benchmark
  @Threads(2)
  public void twoThreads(Loop loop) {
    check(loop);
  }

  private void check(Loop loop) {
    Blackhole.consumeCPU(otherWork);
    Deadline deadline = Deadline.start(loop.scheduler, SLA, TIMEOUT);
    var call =
        new Call("default", REQUEST, Standing.ORDINARY, PlainHttp.INSTANCE, deadline, loop.memory);
    loop.answered = false;
    stages.check(call).subscribe(outcome -> loop.answered = outcome instanceof Outcome.Answered);
    if (!loop.answered) {
      throw new IllegalStateException("A check was not answered, so the figures would mislead");
    }
  }

  /** The default settings, but for a rate limit that is never reached. */
  private static Checker assemble() {
    var limit = new AdaptiveLimit(2000, TIMEOUT.toMillis() / 1e3);
    var group = new Group(new Group.Shared(new Permits("default", limit, TIMEOUT)));
    group.setMembers(
        List.of(new Member("a", "", attempt -> ANSWER), new Member("b", "", attempt -> ANSWER)));
    return new Stages(
            null,
            loop -> 0,
            new RateLimit(
                TokenBucket.refilling(100_000_000, 10_000_000, System::nanoTime),
                new Precedence(false, false)),
            null,
            null,
            null,
            new Upstream(
                group,
                Duration.ofMillis(50),
                ForwardedHeaders.ALL,
                Upstream.Repeats.NEVER,
                UnaryOperator.identity()),
            null)
        .assemble();
  }
}
