package dev.checkgate.spring;

import dev.checkgate.core.call.Protection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;

/**
 * The application's guards, one for each slow thing that it calls. A guard is made when its name is
 * first used, with the settings under {@code checkgate.guards.NAME} or else the defaults.
 *
 * <pre>{@code
 * WebClient.builder().filter(guards.filter("fraud"))
 * RestClient.builder().requestInterceptor(guards.interceptor("fraud"))
 * repository.findRisk(id).transformDeferred(guards.get("db")::protect)
 * guards.get("sdk").call(() -> sdk.score(order))
 * }</pre>
 */
public final class Guards {
  /** The request attribute for a call's {@link dev.checkgate.core.Priority}. */
  public static final String PRIORITY = "checkgate.priority";

  /** The request attribute for the name of the caller whom a call is made for. */
  public static final String CALLER = "checkgate.caller";

  /**
   * The request attribute for the {@link java.time.Duration} that a call may take, if less than the
   * SLA.
   */
  public static final String DEADLINE = "checkgate.deadline";

  /** Each has meters and is kept for ever, so names must not come from users' input. */
  static final int MOST = 1000;

  private final GuardsProperties properties;
  private final Map<String, Guard> byName = new ConcurrentHashMap<>();
  private BiConsumer<String, Protection> watcher = (name, protection) -> {};

  Guards(GuardsProperties properties) {
    this.properties = properties;
  }

  /**
   * Returns the guard of this name. All who use one name share its limit and its breaker.
   *
   * @param name such as {@code fraud}; it is the {@code guard} label of the metrics
   * @return the guard
   * @throws IllegalArgumentException if the name is blank
   * @throws IllegalStateException if there would be over 1000 guards
   */
  public Guard get(String name) {
    Guard known = byName.get(name);
    return known != null ? known : add(name);
  }

  /**
   * Returns a filter that guards every exchange of a {@code WebClient}, to the end of its body.
   *
   * @param name that of the guard
   * @param <F> {@code ExchangeFilterFunction}
   * @return the filter
   */
  // It erases to Object, so that Spring can inspect this bean in an application without WebFlux.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "ExtendsObject"})
  public <F extends Object & ExchangeFilterFunction> F filter(String name) {
    return (F) new GuardFilter(get(name));
  }

  /**
   * Returns an interceptor that guards every exchange of a {@code RestClient} or {@code
   * RestTemplate}, to the end of its body.
   *
   * @param name that of the guard
   * @return the interceptor
   */
  public ClientHttpRequestInterceptor interceptor(String name) {
    return new GuardInterceptor(get(name));
  }

  /** Tells the watcher of the guards so far, and of each later one. */
  synchronized void watch(BiConsumer<String, Protection> next) {
    watcher = next;
    byName.forEach((name, guard) -> next.accept(name, guard.protection()));
  }

  private synchronized Guard add(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A guard needs a name");
    }
    if (!byName.containsKey(name)) {
      if (byName.size() == MOST) {
        throw new IllegalStateException(
            "There are "
                + MOST
                + " guards. Name each after what it calls, not after a user or a URL.");
      }
      var guard = new Guard(name, properties.of(name));
      watcher.accept(name, guard.protection());
      byName.put(name, guard);
    }
    return Objects.requireNonNull(byName.get(name));
  }
}
