package dev.checkgate.transport;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;

import io.netty.handler.codec.http.HttpHeaders;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseCookie;
import org.springframework.http.client.reactive.ClientHttpResponse;
import org.springframework.http.support.Netty4HeadersAdapter;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import reactor.core.publisher.Flux;

/** The head of an answer, and its body to come, as WebClient sees them. */
record ClientAnswer(ClientExchange exchange, int status, HttpHeaders headers, Flux<DataBuffer> body)
    implements ClientHttpResponse {

  /** The Content-Length, or -1. An answer that can have no body may still name a length. */
  long declaredLength() {
    String length = headers.get(CONTENT_LENGTH);
    boolean bodiless =
        status == 204
            || status == 304
            || exchange.getMethod().equals(org.springframework.http.HttpMethod.HEAD);
    return length == null || bodiless ? -1 : Long.parseLong(length);
  }

  @Override
  public String getId() {
    return "";
  }

  @Override
  public HttpStatusCode getStatusCode() {
    return HttpStatusCode.valueOf(status);
  }

  @Override
  public org.springframework.http.HttpHeaders getHeaders() {
    return new org.springframework.http.HttpHeaders(new Netty4HeadersAdapter(headers));
  }

  @Override
  public MultiValueMap<String, ResponseCookie> getCookies() {
    return new LinkedMultiValueMap<>();
  }

  @Override
  public Flux<DataBuffer> getBody() {
    return body;
  }
}
