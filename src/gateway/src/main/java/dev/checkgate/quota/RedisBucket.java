package dev.checkgate.quota;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import reactor.core.publisher.Mono;

/** The bucket as one Redis key. It takes one call at a time. */
final class RedisBucket implements FleetBucket {

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(1);

  /**
   * On Redis's own clock, so that the instances' clocks need not agree. The balance is kept in
   * microseconds, so that a debt keeps its length while a rollout changes the limit.
   */
  private static final String TAKE =
      """
      local rate, burst = ARGV[1] / 1e6, tonumber(ARGV[2])
      local least, most = tonumber(ARGV[3]), tonumber(ARGV[4])
      local time = redis.call('TIME')
      local now = time[1] * 1e6 + time[2]
      local last = redis.call('HMGET', KEYS[1], 'credit', 'at')
      local permits = burst
      if last[1] then permits = math.min(burst, (last[1] + math.max(0, now - last[2])) * rate) end
      local taken = math.max(least, math.min(most, math.floor(permits)))
      local delay = math.max(0, (taken - permits) / rate)
      redis.call('HSET', KEYS[1], 'credit', (permits - taken) / rate, 'at', now)
      redis.call('EXPIRE', KEYS[1], math.ceil(delay / 1e6) + 60)
      return {taken, delay}
      """;

  private final RedisURI address;
  private final String[] keys;
  private final String perSecond;
  private final String burst;
  private final RedisClient client;
  private volatile @Nullable CompletableFuture<StatefulRedisConnection<String, String>> connection;

  RedisBucket(RedisClient client, RedisURI address, String key, double perSecond, int burst) {
    this.address = address;
    this.address.setTimeout(CONNECT_TIMEOUT);
    this.perSecond = String.valueOf(perSecond);
    this.burst = String.valueOf(burst);
    this.client = client;
    this.keys = new String[] {key};
  }

  static RedisClient newClient() {
    RedisClient client = RedisClient.create();
    client.setOptions(
        ClientOptions.builder()
            // Lettuce would back off for up to 30 s, replay stale calls, and trust a dead peer.
            .autoReconnect(false)
            // Its own timer, because cancelling the JDK's takes a lock on the event loop.
            .timeoutOptions(TimeoutOptions.enabled(ANSWER_TIMEOUT))
            .protocolVersion(ProtocolVersion.RESP2)
            .socketOptions(SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
            .build());
    return client;
  }

  @Override
  public Mono<Grant> take(int least, int most) {
    return Mono.fromFuture(() -> connect().thenCompose(redis -> take(redis, least, most)), true)
        .map(reply -> new Grant(reply.get(0).intValue(), micros(reply.get(1))))
        .doOnError(failure -> disconnect())
        .onErrorMap(failure -> new IOException(describe(failure)));
  }

  private CompletableFuture<List<Long>> take(
      StatefulRedisConnection<String, String> redis, int least, int most) {
    String[] arguments = {perSecond, burst, String.valueOf(least), String.valueOf(most)};
    return redis
        .async()
        .<List<Long>>eval(TAKE, ScriptOutputType.MULTI, keys, arguments)
        .toCompletableFuture();
  }

  private CompletableFuture<StatefulRedisConnection<String, String>> connect() {
    var current = connection;
    if (current == null) {
      current = client.connectAsync(StringCodec.UTF8, address).toCompletableFuture();
      connection = current;
    }
    return current;
  }

  /** The next call looks the name up and connects anew, and so follows a failover. */
  @Override
  public void disconnect() {
    var broken = connection;
    connection = null;
    if (broken != null) {
      broken.thenAccept(StatefulRedisConnection::closeAsync);
    }
  }

  private static String describe(Throwable failure) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
    if (cause instanceof RedisCommandExecutionException) {
      // The code alone, such as WRONGPASS: the rest may quote the command, and so the password.
      return "it answers " + String.valueOf(cause.getMessage()).split(" ", 2)[0];
    }
    return cause instanceof RedisCommandTimeoutException ? "no answer" : cause.toString();
  }

  private static Duration micros(long count) {
    return Duration.of(count, ChronoUnit.MICROS);
  }
}
