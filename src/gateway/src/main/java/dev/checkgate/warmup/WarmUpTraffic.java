package dev.checkgate.warmup;

import dev.checkgate.io.EventLoops;
import dev.checkgate.settings.Settings;
import dev.checkgate.tls.ThrowawayBundle;
import dev.checkgate.tls.TlsContexts;
import dev.checkgate.tools.load.wire.ClosedLoop;
import dev.checkgate.tools.load.wire.Part;
import dev.checkgate.tools.load.wire.Target;
import dev.checkgate.transport.ValidatorUrl;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.ssl.ClientAuth;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;

/** The warm-up's callers and validators. They speak the protocols that the real ones will. */
final class WarmUpTraffic implements AutoCloseable {
  static final String BUNDLE = "warm-up";
  static final int CALLERS = 128;

  /** Tells checks apart, so that a cache has misses as well as hits. */
  static final String VARIANT = "x-variant";

  private static final int VARIANTS = 256;

  /** The check that times out, and then the ordinary ones. */
  private static final List<Part> MIX =
      Stream.concat(
              Stream.of(
                  new DefaultHttpHeaders().set("x-timeout-ms", 50).set(WarmUpValidator.HANG, 1)),
              IntStream.range(0, VARIANTS)
                  .mapToObj(n -> new DefaultHttpHeaders().setInt(VARIANT, n)))
          .map(headers -> new Part("", BigDecimal.ONE, headers))
          .toList();

  private static final int CHECKS_PER_TIMEOUT = 49;

  /** This time takes in every kind of check. The kinds take turns, so each fills its bulkhead. */
  private static final Duration ROUND = Duration.ofMillis(500);

  private final Settings real;
  private final EventLoops loops;
  private final Map<ValidatorUrl.Scheme, String> validators =
      new EnumMap<>(ValidatorUrl.Scheme.class);
  private final List<Runnable> closers = new ArrayList<>();
  private final DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry();
  private final TlsContexts tls = new TlsContexts(bundles);

  WarmUpTraffic(Settings real, EventLoops loops) {
    this.real = real;
    this.loops = loops;
    if (real.tls().callers() != null || !real.tls().validators().isEmpty()) {
      bundles.registerBundle(BUNDLE, ThrowawayBundle.create());
    }
  }

  SslBundles bundles() {
    return bundles;
  }

  /** The URLs of a validator for each scheme among these. Routes share them. */
  String validatorsFor(List<ValidatorUrl> urls) {
    Stream<ValidatorUrl.Scheme> schemes =
        urls.isEmpty()
            ? Stream.of(ValidatorUrl.Scheme.HTTP)
            : urls.stream().map(ValidatorUrl::scheme);
    return schemes
        .distinct()
        .map(scheme -> validators.computeIfAbsent(scheme, this::validator))
        .collect(Collectors.joining(","));
  }

  /** A URL that takes whatever is posted to it. */
  String collector() {
    return validators.computeIfAbsent(ValidatorUrl.Scheme.HTTP, this::validator);
  }

  /** Where the gateway is to listen. The throwaway certificate has a name and no address. */
  String host() {
    return host(real.tls().callers() != null);
  }

  private static String host(boolean secure) {
    return secure ? "localhost" : "127.0.0.1";
  }

  /** Sends checks until so many have been approved that it is enough, and returns that number. */
  long send(int port, LongPredicate enough) {
    List<WarmUpRequest> kinds =
        real.routes().stream().map(WarmUpRequest::forRoute).flatMap(List::stream).toList();
    Duration turn = ROUND.dividedBy(kinds.size());
    long approved = 0;
    int next = 0;
    do {
      WarmUpRequest kind = kinds.get(next++ % kinds.size());
      try (var most = callers(port, kind, true, CALLERS - CALLERS / 4, turn);
          var rest = callers(port, kind, kind.grpc(), CALLERS / 4, turn)) {
        approved += most.await() + rest.await();
      } catch (UncheckedIOException starved) {
        // On a throttled CPU a handshake can miss its time, which must not stop the start.
        LoggerFactory.getLogger(WarmUp.class).debug("A warm-up caller could not connect", starved);
      }
    } while (!enough.test(approved));
    return approved;
  }

  private ClosedLoop callers(
      int port, WarmUpRequest kind, boolean http2, int count, Duration length) {
    boolean secure = real.tls().callers() != null;
    String scheme = secure ? "https" : http2 ? "h2c" : "http";
    var target =
        new Target(
            URI.create(scheme + "://" + host() + ":" + port + kind.path()),
            kind.request().with(MIX),
            0,
            secure ? tls.forClient(BUNDLE, http2) : null);
    return new ClosedLoop(target, loops.group().next(), count, WarmUpTraffic::partOf, length);
  }

  /** A quarter of the ordinary checks are the same. */
  private static int partOf(int check) {
    if ((check + 1) % CHECKS_PER_TIMEOUT == 0) {
      return 0;
    }
    return 1 + (check % 4 == 0 ? 0 : ThreadLocalRandom.current().nextInt(VARIANTS));
  }

  private String validator(ValidatorUrl.Scheme scheme) {
    boolean secure = scheme == ValidatorUrl.Scheme.HTTPS;
    var validator =
        new WarmUpValidator(
            loops,
            scheme != ValidatorUrl.Scheme.HTTP,
            secure ? tls.forServer(BUNDLE, ClientAuth.NONE) : null);
    closers.add(validator::close);
    return scheme.name().toLowerCase(Locale.ROOT) + "://" + host(secure) + ":" + validator.port();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
