package dev.checkgate.spring;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.Defaults;
import dev.checkgate.core.call.Protection;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * The settings of one guard.
 *
 * @param sla Time in which every call ends, with any wait for a permit.
 * @param timeout Time for the call itself. Five sixths of the SLA when unset.
 */
record GuardProperties(
    @DefaultValue(Defaults.SLA) Duration sla,
    @Nullable Duration timeout,
    @DefaultValue Bulkhead bulkhead,
    @DefaultValue RateLimit rateLimit,
    @DefaultValue Header priority,
    @DefaultValue Header caller) {

  GuardProperties {
    Duration maxWait = bulkhead.maxWait();
    Assert.isTrue(
        sla.compareTo(Deadline.MARGIN) > 0 && sla.compareTo(Duration.ofHours(1)) <= 0,
        "sla must be over " + Deadline.MARGIN.toMillis() + "ms and at most 1h");
    Assert.isTrue(
        timeout == null || (timeout.compareTo(sla) <= 0 && timeout.toMillis() > 0),
        "timeout must be from 1ms to the sla, which is " + sla.toMillis() + "ms");
    Assert.isTrue(
        maxWait == null || (maxWait.compareTo(sla) < 0 && !maxWait.isNegative()),
        "bulkhead.max-wait must be from 0 to under the sla, which is " + sla.toMillis() + "ms");
  }

  /**
   * The bound on calls in flight.
   *
   * @param maxConcurrent Ceiling on calls in flight.
   * @param maxWait How long a call may wait for a permit. One sixth of the SLA when unset.
   * @param adaptive Whether the guard finds the working limit under the ceiling.
   */
  record Bulkhead(
      @DefaultValue(Defaults.MAX_CONCURRENT) int maxConcurrent,
      @Nullable Duration maxWait,
      @DefaultValue("true") boolean adaptive) {
    Bulkhead {
      Assert.isTrue(
          maxConcurrent > 0 && maxConcurrent <= 1_000_000,
          "max-concurrent must be from 1 to 1000000");
    }
  }

  /**
   * The bound on calls a second.
   *
   * @param perSecond Calls admitted each second. It may be a fraction.
   * @param burst Calls that may start at once. When unset, 100 ms' worth, but at least 20 or a
   *     second's worth, whichever is less.
   */
  record RateLimit(@DefaultValue(Defaults.PER_SECOND) double perSecond, @Nullable Integer burst) {
    RateLimit {
      Assert.isTrue(
          perSecond > 0 && perSecond <= Integer.MAX_VALUE, "per-second must be above zero");
      Assert.isTrue(burst == null || burst > 0, "burst must be at least 1");
    }
  }

  /**
   * Where an outgoing request states its priority or its caller.
   *
   * @param header Name of the header. None is read when unset.
   */
  record Header(@DefaultValue("") String header) {
    Header {
      header = header.strip();
      Assert.isTrue(
          header.matches("[\\w!#$%&'*+.^`|~-]*"), "header must be the name of one header");
    }
  }

  Protection.Settings settings() {
    return new Protection.Settings(
        sla,
        Objects.requireNonNullElse(timeout, Defaults.timeout(sla)),
        bulkhead.maxConcurrent(),
        Objects.requireNonNullElse(bulkhead.maxWait(), Defaults.maxWait(sla)),
        bulkhead.adaptive(),
        rateLimit.perSecond(),
        Objects.requireNonNullElse(rateLimit.burst(), Defaults.burst(rateLimit.perSecond())));
  }
}
