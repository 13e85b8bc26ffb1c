package dev.checkgate.bench.stages;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.checkgate.spring.Guard;
import dev.checkgate.spring.Guards;
import dev.checkgate.spring.GuardsAutoConfiguration;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.reactor.bulkhead.operator.BulkheadOperator;
import io.github.resilience4j.reactor.timelimiter.TimeLimiterOperator;
import io.github.resilience4j.timelimiter.TimeLimiter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import reactor.core.publisher.Mono;

/** One call that answers at once, under the starter's guard and under its peers. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(
    value = 1,
    jvmArgs = {"-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"})
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
public class GuardBenchmark {
  /** Hidden, so that no operator can see that it needs no timer. */
  private static final Mono<String> ANSWER = Mono.just("answer").hide();

  private final Guard guard = guard(false);
  private final Guard metered = guard(true);
  private final BulkheadOperator<String> bulkhead =
      BulkheadOperator.of(Bulkhead.ofDefaults("peer"));
  private final TimeLimiterOperator<String> timeLimiter =
      TimeLimiterOperator.of(TimeLimiter.of(Duration.ofMillis(250)));
  private final Limiter<Void> netflix =
      SimpleLimiter.newBuilder()
          .limit(WindowedLimit.newBuilder().build(VegasLimit.newDefault()))
          .build();

  @Benchmark
  public void guardedMono(Blackhole sink) {
    await(ANSWER.transformDeferred(guard::protect), sink);
  }

  @Benchmark
  public void guardedMonoWithMetrics(Blackhole sink) {
    await(ANSWER.transformDeferred(metered::protect), sink);
  }

  @Benchmark
  public String guardedBlocking() {
    return guard.call(() -> "answer");
  }

  @Benchmark
  public void resilience4jBulkheadAndTimeLimiter(Blackhole sink) {
    await(ANSWER.transformDeferred(timeLimiter).transformDeferred(bulkhead), sink);
  }

  /** It has no timeout. */
  @Benchmark
  public void netflixLimiter() {
    netflix.acquire(null).orElseThrow().onSuccess();
  }

  private static void await(Mono<String> call, Blackhole sink) {
    boolean[] answered = new boolean[1];
    sink.consume(call.subscribe(answer -> answered[0] = true));
    if (!answered[0]) {
      throw new IllegalStateException("A call was not answered, so the figures would mislead");
    }
  }

  /** The default settings, but for a rate limit that is never reached. */
  private static Guard guard(boolean metrics) {
    var context = new AnnotationConfigApplicationContext();
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                "bench", Map.of("checkgate.guards.g.rate-limit.per-second", 100_000_000)));
    if (metrics) {
      context.registerBean(MeterRegistry.class, () -> new SimpleMeterRegistry());
    }
    context.register(GuardsAutoConfiguration.class);
    context.refresh();
    return context.getBean(Guards.class).get("g");
  }
}
