package dev.checkgate.telemetry;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.Collection;
import java.util.Map;

/** Sends spans to a collector as OTLP over HTTP, and counts those that arrive. */
public final class SpanExport implements SpanExporter {

  private final SpanExporter otlp;
  private final Counter ended;
  private final Counter exported;

  public SpanExport(String endpoint, Map<String, String> headers, MeterRegistry registry) {
    var builder = OtlpHttpSpanExporter.builder().setEndpoint(endpoint);
    headers.forEach(builder::addHeader);
    otlp = builder.build();
    ended =
        Counter.builder("checkgate.spans")
            .description("Sampled spans that have ended")
            .register(registry);
    exported =
        Counter.builder("checkgate.spans.exported")
            .description("Spans that the collector has taken")
            .register(registry);
  }

  /** The SDK drops a span without telling an exporter, so the losses show as a difference. */
  void countEnded() {
    ended.increment();
  }

  @Override
  public CompletableResultCode export(Collection<SpanData> spans) {
    int count = spans.size();
    CompletableResultCode result = otlp.export(spans);
    return result.whenComplete(() -> exported.increment(result.isSuccess() ? count : 0));
  }

  @Override
  public CompletableResultCode flush() {
    return otlp.flush();
  }

  @Override
  public CompletableResultCode shutdown() {
    return otlp.shutdown();
  }
}
