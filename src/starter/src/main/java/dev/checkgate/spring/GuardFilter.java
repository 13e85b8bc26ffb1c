package dev.checkgate.spring;

import dev.checkgate.core.Health;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.call.GuardedCall;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Holds a permit for a WebClient's exchange until its body has ended, been cancelled or run out of
 * time.
 */
record GuardFilter(Guard guard) implements ExchangeFilterFunction {
  @Override
  public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
    return guard
        .protection()
        .protect(
            Mono.defer(() -> next.exchange(request)),
            guard.termsOf(request.headers(), request.attributes()),
            (response, call) -> {
              Health health = Health.ofHttpStatus(response.statusCode().value());
              return response.mutate().body(body -> guarded(body, call, health)).build();
            });
  }

  private static Flux<DataBuffer> guarded(Flux<DataBuffer> body, GuardedCall call, Health health) {
    Sinks.One<RefusedException> timeout = Sinks.one();
    var timedOut = new AtomicReference<RefusedException>();
    var taken = new AtomicBoolean();
    var begun = new AtomicBoolean();
    call.headArrived(health);
    call.onTimeout(
        refusal -> {
          timedOut.set(refusal);
          timeout.tryEmitValue(refusal);
          if (!taken.getAndSet(true)) {
            // Only a subscriber's cancel frees the connection of a body that nobody reads.
            body.subscribe(DataBufferUtils::release, error -> {}).dispose();
          }
        });
    Flux<DataBuffer> read =
        body.doOnComplete(() -> call.end(health))
            .doOnNext(part -> begun.set(true))
            // A reader who wants only the first part cancels too.
            .doOnCancel(
                () -> {
                  if (begun.get() || health != Health.HEALTHY) {
                    call.end(health);
                  } else {
                    call.cancel();
                  }
                })
            .doOnError(call::fail)
            // A value cancels the body, and an error would not.
            .takeUntilOther(timeout.asMono())
            .concatWith(Mono.fromSupplier(timedOut::get).flatMap(Mono::error))
            .doOnDiscard(DataBuffer.class, DataBufferUtils::release);
    return Flux.defer(
        () -> {
          call.bodyAskedFor();
          taken.set(true);
          return read;
        });
  }
}
