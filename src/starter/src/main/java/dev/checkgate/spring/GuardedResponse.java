package dev.checkgate.spring;

import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.call.BlockingCall;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** An answer whose body is read under the call's deadline. */
final class GuardedResponse implements ClientHttpResponse {
  private final ClientHttpResponse response;
  private final BlockingCall call;
  private Health health = Health.UNKNOWN;
  private @Nullable Body body;

  GuardedResponse(ClientHttpResponse response, BlockingCall call) {
    this.response = response;
    this.call = call;
  }

  /** Some clients read it only when asked for the status. */
  void readHead() throws IOException {
    health = Health.ofHttpStatus(response.getStatusCode().value());
    call.call().headArrived(health);
    // Before Java 20, the JDK client's stream ignores an interrupt. Unlike other clients' streams,
    // it is safe to close from any thread.
    if (response.getClass().getSimpleName().equals("JdkClientHttpResponse")) {
      InputStream stream = response.getBody();
      call.alsoOnTimeout(() -> closeLater(stream));
    }
  }

  @Override
  public HttpStatusCode getStatusCode() throws IOException {
    return response.getStatusCode();
  }

  @Override
  public String getStatusText() throws IOException {
    return response.getStatusText();
  }

  @Override
  public HttpHeaders getHeaders() {
    return response.getHeaders();
  }

  @Override
  public InputStream getBody() throws IOException {
    // A buffering client reads the whole body here, and gives a new stream each time.
    call.call().bodyAskedFor();
    InputStream stream = call.run(response::getBody);
    if (body == null || !body.stream.equals(stream)) {
      body = new Body(stream);
    }
    return body;
  }

  /**
   * Most clients read the rest of the body to close it, which must not hold up the caller for long.
   */
  @Override
  public void close() {

    try {
      call.call().bodyAskedFor();
      call.run(
          () -> {
            response.close();
            return true;
          });
      call.end(health);
    } catch (RefusedException timeout) {
      closeLater(response);
    }
  }

  private static void closeLater(AutoCloseable open) {
    Mono.fromCallable(
            () -> {
              open.close();
              return true;
            })
        .subscribeOn(Schedulers.boundedElastic())
        .onErrorComplete()
        .subscribe();
  }

  private final class Body extends InputStream {
    private final InputStream stream;

    Body(InputStream stream) {
      this.stream = stream;
    }

    @Override
    public int read() throws IOException {
      return guarded(stream::read);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return guarded(() -> stream.read(buffer, offset, length));
    }

    @Override
    public int available() throws IOException {
      return stream.available();
    }

    @Override
    public void close() throws IOException {
      try {
        guarded(
            () -> {
              stream.close();
              return -1;
            });
      } catch (RefusedException timeout) {
        closeLater(stream);
      }
    }

    private int guarded(BlockingCall.Step<Integer, IOException> read) throws IOException {
      call.call().bodyAskedFor();
      int result = call.run(read);
      if (result < 0) {
        call.end(health);
      }
      return result;
    }
  }
}
