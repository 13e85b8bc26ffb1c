package dev.checkgate.tls;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.NestedExceptionUtils;

/**
 * Keeps one context for each use of a named bundle, and renews it when Spring Boot sees the
 * bundle's files change, or on request.
 */
public final class TlsContexts {
  private static final Logger log = LoggerFactory.getLogger(TlsContexts.class);

  private record Use(@Nullable String bundle, String side) {}

  private final SslBundles bundles;
  private final Function<String, SslBundle> reader;
  private final Map<Use, RenewableContext> built = new HashMap<>();

  /** For bundles that are not in files. */
  public TlsContexts(SslBundles bundles) {
    this(bundles, bundles::getBundle);
  }

  /**
   * @param reader gives a bundle as its files are now
   */
  public TlsContexts(SslBundles bundles, Function<String, SslBundle> reader) {
    this.bundles = bundles;
    this.reader = reader;
  }

  public SslContext forServer(String name, ClientAuth clientAuth) {
    return once(new Use(name, "server " + clientAuth), ContextFactories.server(clientAuth));
  }

  /**
   * A context that verifies the certificate and the host name.
   *
   * @param name null for the JDK's own authorities and no client certificate
   */
  public SslContext forClient(@Nullable String name, boolean offerHttp2) {
    return once(new Use(name, "client " + offerHttp2), ContextFactories.client(offerHttp2));
  }

  /**
   * Reads the bundles of these contexts again. Nothing changes until the result is run.
   *
   * @throws IllegalArgumentException if one of them cannot be used
   */
  public synchronized Runnable prepareRenewal(Set<SslContext> contexts) {
    List<Runnable> renewals =
        built.keySet().stream()
            .filter(use -> contexts.contains(built.get(use)))
            .map(Use::bundle)
            .filter(Objects::nonNull)
            .distinct()
            .map(name -> explained(name, () -> prepare(name, reader.apply(name))))
            .toList();
    return () -> renewals.forEach(Runnable::run);
  }

  private synchronized SslContext once(Use use, RenewableContext.Factory factory) {
    String name = use.bundle();
    RenewableContext context = built.get(use);
    if (context == null) {
      context = explained(name, () -> first(name, factory));
      if (name != null && contextsOf(name).isEmpty()) {
        bundles.addBundleUpdateHandler(name, bundle -> renew(name, bundle));
      }
      built.put(use, context);
    }
    return context;
  }

  private RenewableContext first(@Nullable String name, RenewableContext.Factory factory) {
    SslBundle bundle = name == null ? SslBundle.systemDefault() : reader.apply(name);
    return new RenewableContext(bundle, BundleKeys.of(bundle), factory);
  }

  private synchronized void renew(String name, SslBundle bundle) {
    try {
      explained(name, () -> prepare(name, bundle)).run();
    } catch (IllegalArgumentException unusable) {
      log.error("The old certificates stay in use, because {}", unusable.getMessage());
    }
  }

  private Runnable prepare(String name, SslBundle bundle) {
    BundleKeys keys = BundleKeys.of(bundle);
    List<BooleanSupplier> changes =
        contextsOf(name).stream().map(context -> context.prepare(bundle, keys)).toList();
    return () -> {
      if (changes.stream().map(BooleanSupplier::getAsBoolean).toList().contains(true)) {
        log.info("New connections use the renewed SSL bundle '{}'", name);
      }
    };
  }

  private List<RenewableContext> contextsOf(String name) {
    return built.entrySet().stream()
        .filter(entry -> name.equals(entry.getKey().bundle()))
        .map(Map.Entry::getValue)
        .toList();
  }

  private static <T> T explained(@Nullable String name, Supplier<T> load) {
    try {
      return load.get();
    } catch (RuntimeException unusable) {
      throw new IllegalArgumentException(
          (name == null ? "the JDK's trust store" : "the SSL bundle '" + name + "'")
              + " cannot be used: "
              + NestedExceptionUtils.getMostSpecificCause(unusable).getMessage(),
          unusable);
    }
  }
}
