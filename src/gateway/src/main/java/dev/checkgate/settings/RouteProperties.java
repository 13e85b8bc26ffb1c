package dev.checkgate.settings;

import dev.checkgate.core.Defaults;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings of one route, and their defaults. The default route has them directly under {@code
 * checkgate}, and any other under {@code checkgate.routes.NAME}.
 *
 * @param backup Validators in reserve, for the checks that no other took.
 * @param sla Time in which every check is answered, from the end of its upload.
 * @param path Exact path of the checks, or a prefix such as /policy/** or /**.
 * @param methods Methods that checks may have, or * for any.
 * @param maxBody Largest body of a request or an answer.
 * @param response Whether answers pass through or are wrapped in an envelope.
 */
@ConfigurationProperties("checkgate")
public record RouteProperties(
    @DefaultValue Validator validator,
    @DefaultValue Validator backup,
    @DefaultValue(Defaults.SLA) Duration sla,
    @DefaultValue("/check") String path,
    @DefaultValue("POST") List<String> methods,
    @DefaultValue Bulkhead bulkhead,
    @DefaultValue RateLimit rateLimit,
    @DefaultValue("1MB") DataSize maxBody,
    @DefaultValue("passthrough") ResponseMode response,
    @DefaultValue Cache cache,
    @DefaultValue Fallback fallback,
    @DefaultValue Blocking blocking,
    @DefaultValue Priorities priority,
    @DefaultValue Caller caller) {

  // A properties file keeps the spaces at the end of a line.
  public RouteProperties {
    path = path.strip();
  }

  /**
   * The validators.
   *
   * @param urls Full URLs of equal validators: http://, h2c:// or https://.
   * @param timeout Time for one whole exchange, besides the usual time to connect. Five sixths of
   *     the SLA when unset.
   * @param idleTimeout A connection idle for longer is not reused. With 0, none is. When unset, 1s,
   *     or longer if the validator has shown that to be safe.
   * @param idempotent Whether a check that may have arrived can be sent again.
   * @param hedge Whether an overdue call to an idempotent validator gets a second one beside it.
   * @param headers Headers for every call, in place of the caller's. They are never logged.
   * @param forwardHeaders The only headers of the caller's that a validator gets, or * for all.
   * @param sslBundle SSL bundle with a private authority or a client certificate.
   * @param proxy HTTP proxy to tunnel through, as http://[user:password@]host:port.
   * @param maxPause Longest pause that a 429 or 503 may ask for in Retry-After. With 0, none is
   *     made.
   */
  public record Validator(
      @DefaultValue List<String> urls,
      @Nullable Duration timeout,
      @Nullable Duration idleTimeout,
      @DefaultValue("false") boolean idempotent,
      @DefaultValue("true") boolean hedge,
      @DefaultValue Map<String, String> headers,
      @DefaultValue("*") List<String> forwardHeaders,
      @Nullable String sslBundle,
      @DefaultValue("") String proxy,
      @DefaultValue("0") Duration maxPause) {
    public Validator {
      headers = HeaderSettings.tidy(headers);
      forwardHeaders =
          forwardHeaders.stream().map(String::strip).filter(name -> !name.isEmpty()).toList();
      sslBundle = sslBundle == null ? null : sslBundle.strip();
      proxy = proxy.strip();
    }

    /** Leaves out the URLs, the proxy and the headers' values, which may be credentials. */
    @Override
    public String toString() {
      return "Validator[timeout=" + timeout + ", headers=" + headers.keySet() + "]";
    }
  }

  /**
   * The bound on checks in flight.
   *
   * @param maxConcurrent Ceiling on checks in flight.
   * @param maxWait How long a check may wait for a permit. One sixth of the SLA when unset.
   * @param adaptive Whether the gateway finds the working limit under the ceiling.
   */
  public record Bulkhead(
      @DefaultValue(Defaults.MAX_CONCURRENT) int maxConcurrent,
      @Nullable Duration maxWait,
      @DefaultValue("true") boolean adaptive) {}

  /**
   * The bound on checks a second.
   *
   * @param perSecond Checks admitted each second. It may be a fraction.
   * @param burst Checks that may arrive at once. When unset, 100 ms' worth, but at least 20 or a
   *     second's worth, whichever is less.
   * @param redisUrl Redis through which a fleet shares the limit.
   * @param instances Size of the fleet, which gives each instance its share while Redis is away.
   */
  public record RateLimit(
      @DefaultValue(Defaults.PER_SECOND) BigDecimal perSecond,
      @Nullable Integer burst,
      @DefaultValue("") String redisUrl,
      @Nullable Integer instances) {

    public RateLimit {
      redisUrl = redisUrl.strip();
    }

    public int burstOrDefault() {
      return burst != null ? burst : Defaults.burst(perSecond.doubleValue());
    }

    public boolean isShared() {
      return !redisUrl.isEmpty();
    }

    /** Leaves out the URL, which may hold a password. */
    @Override
    public String toString() {
      return "RateLimit[perSecond=" + perSecond + ", instances=" + instances + "]";
    }
  }

  /** What a caller gets for a 2xx answer. */
  public enum ResponseMode {
    PASSTHROUGH,
    ENVELOPE
  }

  /**
   * The reuse of answers for identical checks.
   *
   * @param ttl How long an answer is reused, from the start of its call. With 0, checks only share
   *     a call that is under way. The cache is off when unset.
   * @param staleIfError How much longer an answer may replace a refusal.
   * @param maxSize Most bytes held, keys and overhead included.
   */
  public record Cache(
      @Nullable Duration ttl,
      @DefaultValue("0") Duration staleIfError,
      @DefaultValue("32MB") DataSize maxSize) {}

  /**
   * The operator's answer when no validator gives one.
   *
   * @param body Body of the fallback. Setting it turns the fallback on.
   * @param status Status of the fallback. Required with a body.
   */
  public record Fallback(@Nullable String body, @Nullable Integer status) {}

  /**
   * Checks that only exist as blocking code.
   *
   * @param jars Jars, or folders of jars, with blocking checks.
   * @param threads Most threads inside blocking checks. The bulkhead's ceiling when unset.
   */
  public record Blocking(@DefaultValue List<String> jars, @Nullable Integer threads) {}

  /**
   * Which checks are served first.
   *
   * @param header Header whose value, critical or sheddable, is trusted. None is when unset.
   */
  public record Priorities(
      @DefaultValue("") String header,
      @DefaultValue Assigned critical,
      @DefaultValue Assigned sheddable) {
    public Priorities {
      header = header.strip();
    }
  }

  /**
   * The checks that the operator puts in a class, whatever their header says.
   *
   * @param paths Exact paths, or prefixes such as /batch/**.
   * @param callers Names of callers.
   */
  public record Assigned(@DefaultValue List<String> paths, @DefaultValue List<String> callers) {
    public Assigned {
      paths = paths.stream().map(String::strip).toList();
      callers = callers.stream().map(String::strip).toList();
    }

    /** Leaves out the names, which may be credentials. */
    @Override
    public String toString() {
      return "Assigned[paths=" + paths + "]";
    }
  }

  /**
   * How callers are told apart, for fair shares.
   *
   * @param header Header that names the caller. Without it, a client certificate does: by its CN,
   *     or without one by its URI or DNS alternative name.
   * @param reveal Whether logs and the status page show the name, and not a hash of it.
   */
  public record Caller(@DefaultValue("") String header, @DefaultValue("false") boolean reveal) {
    public Caller {
      header = header.strip();
    }
  }

  /** Whether anything would answer its checks. */
  boolean hasSource() {
    return !validator.urls().isEmpty() || !blocking.jars().isEmpty();
  }

  public Duration timeout() {
    return Objects.requireNonNullElse(validator.timeout(), Defaults.timeout(sla));
  }

  public Duration maxWait() {
    return Objects.requireNonNullElse(bulkhead.maxWait(), Defaults.maxWait(sla));
  }

  public int blockingThreads() {
    return Objects.requireNonNullElse(blocking.threads(), bulkhead.maxConcurrent());
  }

  public int maxBodyBytes() {
    return Math.toIntExact(maxBody.toBytes());
  }
}
