package dev.checkgate.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** The SIGHUPs that this process gets. Those that come while one is being acted on count as one. */
final class HangUps {
  private final Sinks.Many<Boolean> signals = Sinks.many().replay().latest();

  /** By reflection, because javac warns about sun.misc.Signal, and the JDK has no other way. */
  HangUps() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle received =
          MethodHandles.lookup()
              .bind(this, "received", MethodType.methodType(void.class, Object.class));
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              MethodHandleProxies.asInterfaceInstance(handler, received));
    } catch (ReflectiveOperationException unavailable) {
      // Windows has no such signal, and -Xrs leaves it to the system.
    }
  }

  synchronized void received(Object signal) {
    signals.tryEmitNext(true);
  }

  /** The action may block. It also runs for a signal that came earlier. */
  void onEach(Runnable action) {
    signals
        .asFlux()
        .onBackpressureLatest()
        .concatMap(signal -> Mono.fromRunnable(action).subscribeOn(Schedulers.boundedElastic()), 0)
        .subscribe();
  }
}
