package dev.checkgate.spring;

import dev.checkgate.core.call.BlockingCall;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Holds a permit for a RestClient's exchange until its body has ended, been closed or run out of
 * time.
 */
record GuardInterceptor(Guard guard) implements ClientHttpRequestInterceptor {
  @Override
  public ClientHttpResponse intercept(
      HttpRequest request, byte[] body, ClientHttpRequestExecution execution) throws IOException {
    BlockingCall call =
        guard.protection().begin(guard.termsOf(request.getHeaders(), request.getAttributes()));
    var arrived = new AtomicReference<GuardedResponse>();
    try {
      return call.run(
          () -> {
            var response = new GuardedResponse(execution.execute(request, body), call);
            arrived.set(response);
            response.readHead();
            return response;
          });
    } catch (IOException | RuntimeException failed) {
      // It may have come just too late, and nobody else can close it.
      GuardedResponse lost = arrived.get();
      if (lost != null) {
        lost.close();
      }
      throw failed;
    }
  }
}
