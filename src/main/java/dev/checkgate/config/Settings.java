package dev.checkgate.config;

import dev.checkgate.telemetry.Ending;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** Every {@code checkgate.*} setting and its default. docs/settings.md explains them. */
record Settings(
    @DefaultValue Validator validator,
    @DefaultValue("300ms") Duration sla,
    @DefaultValue("/check") String path,
    @DefaultValue Bulkhead bulkhead,
    @DefaultValue RateLimit rateLimit,
    @DefaultValue("1MB") DataSize maxBody,
    @DefaultValue("5s") Duration uploadTimeout,
    @DefaultValue("passthrough") Response response,
    @DefaultValue Fallback fallback,
    @DefaultValue Blocking blocking,
    @DefaultValue DecisionLog decisionLog,
    @DefaultValue("10s") Duration warmUp,
    @DefaultValue("3s") Duration drain) {

  record Validator(
      @DefaultValue List<String> urls,
      @DefaultValue("250ms") Duration timeout,
      @DefaultValue("1s") Duration idleTimeout,
      @DefaultValue("false") boolean idempotent,
      @Nullable String sslBundle) {}

  record Bulkhead(
      @DefaultValue("2000") int maxConcurrent,
      @DefaultValue("50ms") Duration maxWait,
      @DefaultValue("true") boolean adaptive) {}

  record RateLimit(
      @DefaultValue("10000") int perSecond,
      @DefaultValue("") String redisUrl,
      @Nullable Integer instances) {

    boolean isShared() {
      return !redisUrl.isEmpty();
    }

    /** Leaves out the URL, which may hold a password. */
    @Override
    public String toString() {
      return "RateLimit[perSecond=" + perSecond + ", instances=" + instances + "]";
    }
  }

  enum Response {
    PASSTHROUGH,
    ENVELOPE
  }

  record Fallback(@Nullable String body, @Nullable Integer status) {}

  record Blocking(@DefaultValue List<String> jars, @Nullable Integer threads) {}

  record DecisionLog(
      @DefaultValue("") String path,
      @DefaultValue({"answered", "refused", "degraded", "abandoned"}) Set<Ending> outcomes) {}

  /** The heap's share for bodies. The rest is for the collector, which needs room to be quick. */
  static long bodyBudgetBytes() {
    return Runtime.getRuntime().maxMemory() / 4;
  }

  int maxBodyBytes() {
    return Math.toIntExact(maxBody.toBytes());
  }
}
