package dev.checkgate.telemetry;

import static io.netty.handler.codec.http.HttpHeaderNames.CACHE_CONTROL;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_SECURITY_POLICY;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.io.EventLoops;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** The read-only management port. It has its own event loop, so it answers under any load. */
public final class ManagementServer implements AutoCloseable {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
  private static final int MAX_CONNECTIONS = 100;

  private final EventLoops loops = new EventLoops("management", 1);

  /** A scrape takes locks and reads files. */
  private final Scheduler reader =
      Schedulers.newBoundedElastic(1, MAX_CONNECTIONS, "boundedElastic-management", 60, true);

  private final DisposableServer server;

  public ManagementServer(InetSocketAddress address, PrometheusMeterRegistry registry) {
    new JvmMemoryMetrics().bindTo(registry);
    new JvmThreadMetrics().bindTo(registry);
    new ProcessorMetrics().bindTo(registry);
    new FileDescriptorMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
    var metrics = page(PROMETHEUS_TEXT, registry::scrape);
    server =
        HttpServer.create()
            .runOn(loops.group())
            .bindAddress(() -> address)
            .maxConnections(MAX_CONNECTIONS)
            .idleTimeout(Duration.ofSeconds(75))
            .route(
                routes -> {
                  routes.get("/metrics", metrics).get("/actuator/prometheus", metrics);
                  StatusPage.FILES.forEach(
                      file -> routes.get(file.path(), page(file.type(), file::text)));
                })
            .bindNow();
  }

  private BiFunction<HttpServerRequest, HttpServerResponse, Publisher<Void>> page(
      String type, Callable<String> text) {
    return (request, response) ->
        response
            .header(CONTENT_TYPE, type)
            .header(CONTENT_SECURITY_POLICY, StatusPage.POLICY)
            .header(CACHE_CONTROL, "no-store")
            .header("x-content-type-options", "nosniff")
            .sendString(Mono.fromCallable(text).subscribeOn(reader), UTF_8);
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) server.address();
  }

  @Override
  public void close() {
    server.disposeNow();
    reader.dispose();
    loops.close();
  }
}
