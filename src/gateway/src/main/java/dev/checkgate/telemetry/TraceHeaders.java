package dev.checkgate.telemetry;

import dev.checkgate.check.Request;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.opentelemetry.extension.trace.propagation.B3Propagator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a caller's trace, in W3C's form or B3's, and passes it on under an attempt's span. */
final class TraceHeaders {
  private static final TextMapPropagator W3C = W3CTraceContextPropagator.getInstance();
  private static final TextMapPropagator B3 = B3Propagator.injectingSingleHeader();
  private static final TextMapPropagator B3_MULTI = B3Propagator.injectingMultiHeaders();

  private static final AsciiString B3_PARENT = AsciiString.cached("x-b3-parentspanid");

  private static final TextMapGetter<HttpHeaders> HEADERS =
      new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(HttpHeaders headers) {
          return headers.names();
        }

        @Override
        public @Nullable String get(@Nullable HttpHeaders headers, String name) {
          return headers == null || !headers.contains(name)
              ? null
              : String.join(",", headers.getAll(name));
        }
      };

  private TraceHeaders() {}

  /** If the caller sent both forms, W3C's counts. */
  static Context parentOf(Request request) {
    return W3C.extract(
        B3.extract(Context.root(), request.headers(), HEADERS), request.headers(), HEADERS);
  }

  /** The validator gets W3C's form, and B3's as the caller sent it. */
  static Request under(Span span, Request request) {
    HttpHeaders fresh = new DefaultHttpHeaders();
    inject(W3C, span, fresh);
    if (request.headers().contains("b3")) {
      inject(B3, span, fresh);
    }
    if (request.headers().contains("x-b3-traceid")) {
      inject(B3_MULTI, span, fresh);
    }
    List<CharSequence> pairs = new ArrayList<>();
    fresh.forEach(header -> Collections.addAll(pairs, header.getKey(), header.getValue()));
    return request.keeping(
        name -> !fresh.contains(name) && !B3_PARENT.contentEqualsIgnoreCase(name),
        pairs.toArray(CharSequence[]::new));
  }

  private static void inject(TextMapPropagator form, Span span, HttpHeaders into) {
    form.inject(Context.root().with(span), into, (unused, name, value) -> into.set(name, value));
  }
}
