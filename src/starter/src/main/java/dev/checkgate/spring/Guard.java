package dev.checkgate.spring;

import dev.checkgate.core.Health;
import dev.checkgate.core.Priority;
import dev.checkgate.core.RefusedException;
import dev.checkgate.core.call.BlockingCall;
import dev.checkgate.core.call.GuardedCall;
import dev.checkgate.core.call.Protection;
import dev.checkgate.core.call.Terms;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import reactor.core.publisher.Mono;

/**
 * Protects the calls to one slow thing with a deadline, an adaptive limit, a rate limit and a
 * breaker. A call that gets no answer in time, or is not made, ends with a {@link
 * RefusedException}. Any other exception passes through unchanged.
 *
 * <p>It is safe from any thread. The {@code with} methods are cheap, and return a view of the same
 * guard.
 */
public final class Guard {
  /**
   * Code that blocks.
   *
   * @param <T> its result
   * @param <E> the checked exception that it throws, if any
   */
  @FunctionalInterface
  public interface Task<T extends @Nullable Object, E extends Exception> {
    /**
     * Makes the call.
     *
     * @return its result
     * @throws E if it fails
     */
    T call() throws E;
  }

  private final Protection protection;
  private final GuardProperties properties;
  private final Terms terms;

  Guard(String name, GuardProperties properties) {
    this(
        new Protection(name, properties.settings()),
        properties,
        new Terms(Priority.NORMAL, null, null, Failures::healthOf));
  }

  private Guard(Protection protection, GuardProperties properties, Terms terms) {
    this.protection = protection;
    this.properties = properties;
    this.terms = terms;
  }

  /**
   * Guards each subscription to a source, which is cancelled at the deadline.
   *
   * @param source subscribed to once there is a permit; it must not block
   * @param <T> its value
   * @return the source's value or error, or else a {@link RefusedException}
   */
  public <T> Mono<T> protect(Mono<T> source) {
    return protection.protect(source, terms, Guard::answered);
  }

  /**
   * Runs blocking code on this thread, which is interrupted at the deadline. That interrupt is
   * cleared before this returns.
   *
   * @param task run once there is a permit
   * @param <T> its result
   * @param <E> its exception
   * @return the task's result, if it came in time
   * @throws E if the task throws it in time
   * @throws RefusedException if the task was not run, or ended after the deadline
   * @throws java.util.concurrent.CancellationException if something else interrupts the wait for a
   *     permit; the thread stays interrupted
   */
  public <T extends @Nullable Object, E extends Exception> T call(Task<T, E> task) throws E {
    BlockingCall call = protection.begin(terms);
    T result = call.<T, E>run(task::call);
    call.end(Health.HEALTHY);
    return result;
  }

  /**
   * States a priority. When not all calls can be made, critical ones go first and sheddable ones
   * last.
   *
   * @param priority in place of {@code NORMAL}
   * @return a view of this guard
   */
  public Guard withPriority(Priority priority) {
    return with(terms.with(priority));
  }

  /**
   * Names whom the calls are made for. Under overload, callers get even shares.
   *
   * @param caller such as a tenant; it is never logged
   * @return a view of this guard
   */
  public Guard withCaller(String caller) {
    return with(terms.withCaller(caller));
  }

  /**
   * Shortens the time for each call. Nothing lengthens it beyond the SLA.
   *
   * @param deadline counted from the start of the call, with any wait for a permit
   * @return a view of this guard
   */
  public Guard withDeadline(Duration deadline) {
    return with(terms.withDeadline(deadline));
  }

  /**
   * Says what exceptions of your own mean, such as an SDK's exception for throttling.
   *
   * @param judge gives what the exception shows of the thing called, or null for the usual rules
   * @return a view of this guard
   */
  public Guard withJudge(Function<Throwable, @Nullable Health> judge) {
    return with(
        terms.withJudge(
            error -> {
              Health health = judge.apply(error);
              return health != null ? health : terms.judge().apply(error);
            }));
  }

  Protection protection() {
    return protection;
  }

  /** The terms of an outgoing request. Its attributes count before its headers. */
  Terms termsOf(HttpHeaders headers, Map<String, Object> attributes) {
    Priority priority = attribute(attributes, Guards.PRIORITY, Priority.class);
    String caller = attribute(attributes, Guards.CALLER, String.class);
    String callerHeader = properties.caller().header();
    return new Terms(
        priority != null
            ? priority
            : Priority.of(lastValue(headers, properties.priority().header())),
        caller != null || callerHeader.isEmpty() ? caller : lastValue(headers, callerHeader),
        attribute(attributes, Guards.DEADLINE, Duration.class),
        terms.judge());
  }

  private static <V> @Nullable V attribute(
      Map<String, Object> attributes, String name, Class<V> type) {
    Object value = attributes.get(name);
    if (value != null && !type.isInstance(value)) {
      throw new IllegalArgumentException("The attribute " + name + " must be a " + type.getName());
    }
    return type.cast(value);
  }

  private static String lastValue(HttpHeaders headers, String name) {
    List<String> values = name.isEmpty() ? List.of() : headers.getOrEmpty(name);
    return values.isEmpty() ? "" : Objects.toString(values.get(values.size() - 1), "").strip();
  }

  private Guard with(Terms other) {
    return new Guard(protection, properties, other);
  }

  private static <T> T answered(T value, GuardedCall call) {
    call.end(Health.HEALTHY);
    return value;
  }
}
