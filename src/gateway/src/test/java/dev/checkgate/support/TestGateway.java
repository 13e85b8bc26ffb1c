package dev.checkgate.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.io.EventLoops;
import dev.checkgate.lifecycle.LifecycleConfiguration;
import dev.checkgate.lifecycle.Reloader;
import dev.checkgate.server.TrafficServer;
import dev.checkgate.telemetry.ManagementServer;
import dev.checkgate.warmup.WarmUp;
import dev.checkgate.wiring.GatewayConfiguration;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A real gateway on loopback. Its SLA is long, so that no test depends on the machine's speed.
 * Closing it asserts that every permit and every byte of body memory came back.
 */
public final class TestGateway implements AutoCloseable {
  public static final HttpClient HTTP1 =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final EventLoops loops = new EventLoops("gateway", 2);
  private final AnnotationConfigApplicationContext context;
  private final Map<String, Object> properties;
  private Thread drain;

  /**
   * Starts a gateway that is ready.
   *
   * @param settings such as {@code validator.urls=...}; {@code checkgate.} is implied, except after
   *     {@code --}
   */
  public TestGateway(String... settings) {
    this(new DefaultSslBundleRegistry(), settings);
  }

  public TestGateway(SslBundles bundles, String... settings) {
    this(bundles, properties(settings));
    context.getBean(WarmUp.class).await();
  }

  private TestGateway(SslBundles bundles, Map<String, Object> properties) {
    this.properties = properties;
    context =
        GatewayConfiguration.context(
            List.of(new MapPropertySource("test", properties)), loops, bundles);
    context.register(LifecycleConfiguration.class);
    try {
      TestSettings.analyzed(
          () -> {
            context.refresh();
            return context;
          });
    } catch (RuntimeException failure) {
      loops.close();
      throw failure;
    }
  }

  /** Starts a gateway that warms up until {@link #endWarmUp}. */
  public static TestGateway warmingUp(String... settings) {
    var properties = properties(settings);
    properties.put("checkgate.warm-up", "1h");
    return new TestGateway(new DefaultSslBundleRegistry(), properties);
  }

  /** Returns how many checks the warm-up had answered. */
  public long endWarmUp() {
    WarmUp warmUp = context.getBean(WarmUp.class);
    warmUp.stop();
    return warmUp.await();
  }

  /** A gateway whose one validator is a socket that the test answers by hand. */
  public static TestGateway before(ServerSocket listener, String scheme, String... more) {
    String url = "validator.urls=" + scheme + "://127.0.0.1:" + listener.getLocalPort() + "/";
    return new TestGateway(Stream.concat(Stream.of(url), Stream.of(more)).toArray(String[]::new));
  }

  public static Map<String, Object> properties(String... settings) {
    Map<String, Object> properties = new HashMap<>();
    properties.put("LISTEN_ADDR", "127.0.0.1:0");
    properties.put("BACKEND_NAME", "gate-1");
    properties.put("management.server.port", "0");
    properties.put("checkgate.sla", "61s");
    properties.put("checkgate.validator.timeout", "60s");
    properties.put("checkgate.validator.idle-timeout", "60s");
    properties.put("checkgate.bulkhead.max-wait", "50ms");
    properties.put("checkgate.upload-timeout", "60s");
    properties.put("checkgate.warm-up", "0s");
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      properties.put(
          pair[0].startsWith("--") ? pair[0].substring(2) : "checkgate." + pair[0], pair[1]);
    }
    return properties;
  }

  /** Reloads with these settings in place of the earlier ones. Returns whether they were taken. */
  public boolean reload(String... settings) {
    properties.clear();
    properties.putAll(properties(settings));
    return context.getBean(Reloader.class).reload();
  }

  public <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  public int port() {
    return context.getBean(TrafficServer.class).address().getPort();
  }

  public HttpRequest.Builder request(String target) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + target));
  }

  /** Posts to /check over HTTP/1.1. Headers are names and values in turn. */
  public HttpResponse<String> post(String body, String... headers) {
    return postAsync(body, headers).join();
  }

  public CompletableFuture<HttpResponse<String>> postAsync(String body, String... headers) {
    var request = request("/check").POST(BodyPublishers.ofString(body));
    return HTTP1.sendAsync(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        BodyHandlers.ofString());
  }

  public HttpResponse<String> get(String target) {
    return HTTP1.sendAsync(request(target).build(), BodyHandlers.ofString()).join();
  }

  public URI management(String path) {
    return URI.create(
        "http://127.0.0.1:" + context.getBean(ManagementServer.class).address().getPort() + path);
  }

  public String metrics() {
    return HTTP1
        .sendAsync(HttpRequest.newBuilder(management("/metrics")).build(), BodyHandlers.ofString())
        .join()
        .body();
  }

  /** The sum of a metric's series that have all these labels, given as {@code reason="timeout"}. */
  public double metric(String name, String... labels) {
    return metrics()
        .lines()
        .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
        .filter(line -> Arrays.stream(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .reduce(Double::sum)
        .orElseThrow(() -> new AssertionError("No such metric: " + name + Arrays.toString(labels)));
  }

  public static JsonNode json(HttpResponse<String> response) {
    return JsonMapper.shared().readTree(response.body());
  }

  public static void assertProblem(HttpResponse<String> response, int status, String reason) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(response.headers().firstValue("content-type")).hasValue("application/problem+json");
    assertThat(response.headers().firstValue("proxy-status").orElseThrow())
        .startsWith("checkgate; error=");
    assertThat(json(response).get("reason").asString()).isEqualTo(reason);
    assertThat(json(response).get("status").asInt()).isEqualTo(status);
    assertThat(response.body()).doesNotContain("127.0.0.1", "Exception");
  }

  /** Does what SIGTERM does. */
  public java.util.concurrent.Future<?> beginDrain() {
    var stopped = new FutureTask<>(context::close, null);
    drain = new Thread(stopped);
    drain.start();
    return stopped;
  }

  @Override
  public void close() {
    try {
      if (drain == null) {
        await().until(() -> metric("checkgate_in_flight"), slots -> slots == 0);
        await().until(() -> metric("checkgate_body_held_bytes"), bytes -> bytes == 0);
      }
    } finally {
      if (drain == null) {
        endWarmUp();
        context.getDefaultListableBeanFactory().destroySingletons(); // Without the drain's wait.
      } else {
        drain.interrupt();
        await().until(() -> !drain.isAlive());
      }
      loops.close();
    }
  }
}
