package dev.checkgate.tls;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolNegotiator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSessionContext;
import org.springframework.boot.ssl.SslBundle;
import reactor.core.scheduler.Schedulers;

/** A context whose certificates can be replaced. New connections use the new ones. */
final class RenewableContext extends SslContext {
  interface Factory {
    /** The context calls {@code forgetSessions} when none of its sessions may be resumed again. */
    SslContext build(SslBundle bundle, BundleKeys keys, Runnable forgetSessions);
  }

  private record Built(BundleKeys keys, SslContext context) {}

  private final Factory factory;
  private volatile Built current;

  RenewableContext(SslBundle bundle, BundleKeys keys, Factory factory) {
    this.factory = factory;
    this.current = build(bundle, keys);
  }

  /** Changes nothing yet. The result does, and says whether there was anything new. */
  BooleanSupplier prepare(SslBundle bundle, BundleKeys keys) {
    BundleKeys old = current.keys();
    if (keys.equals(old)) {
      return () -> false;
    }
    Built next = build(bundle, keys);
    return () -> replace(old, next);
  }

  private Built build(SslBundle bundle, BundleKeys keys) {
    // Neither provider can withdraw a ticket, but a new context knows none.
    Runnable rebuild = () -> replace(keys, build(bundle, keys));
    Runnable forgetSessions = () -> Schedulers.boundedElastic().schedule(rebuild);
    return new Built(keys, factory.build(bundle, keys, forgetSessions));
  }

  /** A renewal that came in between stays. */
  private synchronized boolean replace(BundleKeys expected, Built next) {
    boolean unchanged = current.keys().equals(expected);
    if (unchanged) {
      current = next;
    }
    return unchanged;
  }

  @Override
  public SSLEngine newEngine(ByteBufAllocator allocator) {
    return current.context().newEngine(allocator);
  }

  @Override
  public SSLEngine newEngine(ByteBufAllocator allocator, String host, int port) {
    return current.context().newEngine(allocator, host, port);
  }

  // The context's own handlers copy less than one around its engine.

  @Override
  protected SslHandler newHandler(ByteBufAllocator allocator, boolean startTls) {
    return current.context().newHandler(allocator);
  }

  @Override
  protected SslHandler newHandler(
      ByteBufAllocator allocator, String host, int port, boolean startTls) {
    return current.context().newHandler(allocator, host, port);
  }

  @Override
  public boolean isClient() {
    return current.context().isClient();
  }

  @Override
  public List<String> cipherSuites() {
    return current.context().cipherSuites();
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in SslContext.
  public ApplicationProtocolNegotiator applicationProtocolNegotiator() {
    return current.context().applicationProtocolNegotiator();
  }

  @Override
  public SSLSessionContext sessionContext() {
    return current.context().sessionContext();
  }
}
