package dev.checkgate.transport;

import dev.checkgate.check.Attempt;
import dev.checkgate.check.Outcome;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpCookie;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseCookie;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import org.springframework.util.MultiValueMap;
import org.springframework.web.reactive.function.BodyExtractor;
import org.springframework.web.reactive.function.BodyInserter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Puts a {@link ConnectionPool} behind WebClient. The request's body is a whole attempt and the
 * response's a whole outcome, because Spring's headers would be copied four times and its body
 * streamed. So it serves only {@link #sending} and {@link #OUTCOME}.
 */
record Connector(WebClientTransport validator, ConnectionPool pool) implements ClientHttpConnector {
  static final BodyExtractor<Outcome, ClientHttpResponse> OUTCOME =
      (response, codecs) -> ((Incoming) response).outcome();

  static BodyInserter<Attempt, ClientHttpRequest> sending(Attempt attempt) {
    return (request, codecs) -> {
      request.<Outgoing>getNativeRequest().attempt = attempt;
      return Mono.empty();
    };
  }

  @Override
  public Mono<ClientHttpResponse> connect(
      HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> writer) {
    return Mono.create(
        sink -> {
          var request = new Outgoing(method, uri);
          writer.apply(request).subscribe();
          var exchange =
              new CheckExchange(
                  validator,
                  pool,
                  Objects.requireNonNull(request.attempt),
                  uri,
                  outcome -> sink.success(new Incoming(outcome)));
          pool.send(exchange);
          sink.onCancel(() -> pool.cancel(exchange));
        });
  }

  private static final class Outgoing implements ClientHttpRequest {
    private static final MultiValueMap<String, HttpCookie> NO_COOKIES =
        MultiValueMap.fromMultiValue(Map.of());

    private final HttpMethod method;
    private final URI uri;
    private @Nullable Attempt attempt;

    Outgoing(HttpMethod method, URI uri) {
      this.method = method;
      this.uri = uri;
    }

    @Override
    public HttpMethod getMethod() {
      return method;
    }

    @Override
    public URI getURI() {
      return uri;
    }

    @Override
    public HttpHeaders getHeaders() {
      return HttpHeaders.EMPTY;
    }

    @Override
    public MultiValueMap<String, HttpCookie> getCookies() {
      return NO_COOKIES;
    }

    @Override
    public Map<String, Object> getAttributes() {
      return new HashMap<>();
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The interface's signature.
    public <T> T getNativeRequest() {
      return (T) this;
    }

    @Override
    public DataBufferFactory bufferFactory() {
      return DefaultDataBufferFactory.sharedInstance;
    }

    @Override
    public boolean isCommitted() {
      return attempt != null;
    }

    @Override
    public void beforeCommit(Supplier<? extends Mono<Void>> action) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Mono<Void> setComplete() {
      throw new UnsupportedOperationException();
    }
  }

  /** WebClient reads the status only for its debug log. */
  private record Incoming(Outcome outcome) implements ClientHttpResponse {
    @Override
    public String getId() {
      return "";
    }

    @Override
    public HttpStatusCode getStatusCode() {
      return HttpStatusCode.valueOf(
          outcome instanceof Outcome.Answered answer ? answer.response().status() : 502);
    }

    @Override
    public HttpHeaders getHeaders() {
      return HttpHeaders.EMPTY;
    }

    @Override
    public MultiValueMap<String, ResponseCookie> getCookies() {
      return MultiValueMap.fromMultiValue(Map.of());
    }

    @Override
    public Flux<DataBuffer> getBody() {
      return Flux.empty();
    }
  }
}
