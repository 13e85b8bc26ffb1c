package dev.checkgate.telemetry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Outcomes;
import dev.checkgate.check.Timeline;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Health;
import dev.checkgate.group.Member;
import dev.checkgate.group.Sender;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.common.Clock;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Makes a span for each check, and one under it for each attempt. Like the decision log, spans hold
 * no body, path, query or credential.
 */
public final class Tracing implements CheckListener, AutoCloseable {
  /** Spans wait here for the collector. More are dropped. */
  private static final int QUEUE = 8192;

  private static final long LAST_EXPORT_SECONDS = 2;

  private final SpanExport export;
  private final SdkTracerProvider provider;
  private final Tracer tracer;

  /**
   * @param probability the share of checks to sample, of those whose caller has not decided
   */
  public Tracing(SpanExport export, double probability, String service, String instance) {
    this.export = export;
    provider =
        SdkTracerProvider.builder()
            .setResource(
                Resource.getDefault().toBuilder()
                    .put("service.name", service)
                    .put("service.instance.id", instance)
                    .build())
            .setSampler(Sampler.parentBased(Sampler.traceIdRatioBased(probability)))
            .addSpanProcessor(
                BatchSpanProcessor.builder(export)
                    .setMaxQueueSize(QUEUE)
                    .setScheduleDelay(1, SECONDS)
                    .build())
            .build();
    tracer = provider.get("dev.checkgate");
  }

  /** The stage that traces attempts. */
  public Sender ofAttempts(Sender next) {
    return (member, call) ->
        Mono.defer(
            () -> {
              Span span =
                  tracer
                      .spanBuilder("attempt")
                      .setSpanKind(SpanKind.CLIENT)
                      .setParent(Context.root().with(spanOf(call)))
                      .startSpan();
              Mono<Outcome> attempt =
                  next.send(member, call.with(TraceHeaders.under(span, call.request())));
              if (!span.isRecording()) {
                return attempt;
              }
              span.setAttribute(
                  "checkgate.budget_ms", call.deadline().budgetAt(call.deadline().now()) / 1e6);
              return Outcomes.whenEnded(attempt, outcome -> end(span, member, outcome));
            });
  }

  /** The span begins when it is first needed, and is dated back to the end of the upload. */
  private Span spanOf(Call call) {
    Timeline timeline = call.timeline();
    Span span = timeline.traced();
    if (span == null) {
      span =
          tracer
              .spanBuilder("check")
              .setSpanKind(SpanKind.SERVER)
              .setParent(TraceHeaders.parentOf(call.request()))
              .setStartTimestamp(Clock.getDefault().now() - call.deadline().elapsed(), NANOSECONDS)
              .startSpan();
      timeline.setTraced(span);
    }
    return span;
  }

  private void end(Span span, Member member, @Nullable Outcome outcome) {
    span.setAttribute("checkgate.validator", member.name())
        .setAttribute("network.peer.address", member.address());
    if (outcome instanceof Outcome.Answered answer) {
      span.setAttribute("http.response.status_code", answer.response().status());
    }
    end(span, outcome, outcome != null && outcome.health() != Health.HEALTHY);
  }

  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    Span span = spanOf(call);
    if (!span.isRecording()) {
      return;
    }
    Decision decision = Decision.of(call, outcome);
    span.updateName(("check " + decision.route()).strip())
        .setAttribute("http.request.method", decision.method())
        .setAttribute("checkgate.route", decision.route())
        .setAttribute("checkgate.request_id", decision.requestId())
        .setAttribute("checkgate.priority", decision.standing().priority().label())
        .setAttribute("checkgate.queue_ms", decision.queueNanos() / 1e6)
        .setAttribute("checkgate.reason", decision.reason());
    if (decision.status() != null) {
      span.setAttribute("http.response.status_code", decision.status());
    }
    if (decision.cache() != null) {
      span.setAttribute("checkgate.cache", decision.cache().label());
    }
    if (decision.grpcStatus() != null) {
      span.setAttribute("rpc.grpc.status_code", decision.grpcStatus());
    }
    // By OpenTelemetry's conventions, a 4xx is no error of the server's.
    end(
        span,
        outcome,
        outcome instanceof Outcome.Degraded
            || (outcome != null && call.protocol().statusOf(outcome.responseFor(call)) >= 500));
  }

  private void end(Span span, @Nullable Outcome outcome, boolean error) {
    span.setAttribute("checkgate.outcome", Results.endingOf(outcome).label());
    Cause cause = Results.causeOf(outcome);
    if (cause != null) {
      span.setAttribute("checkgate.cause", cause.label());
    }
    if (error) {
      span.setStatus(StatusCode.ERROR);
    }
    export.countEnded();
    span.end();
  }

  /** A collector that hangs delays the shutdown, but cannot stop it. */
  @Override
  public void close() {
    provider.shutdown().join(LAST_EXPORT_SECONDS, SECONDS);
  }
}
