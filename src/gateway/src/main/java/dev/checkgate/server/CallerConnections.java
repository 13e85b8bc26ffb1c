package dev.checkgate.server;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AttributeKey;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The callers' open connections. At the cap, the one that has been idle longest makes way for a new
 * one, so that idle callers can neither lock others out nor use up the descriptors for validators.
 */
final class CallerConnections {
  private static final int MOST = 10_000;
  private static final int FEWEST = 16;

  /**
   * For files, the management port, and connections that are accepted before others have closed.
   */
  private static final int SPARE_DESCRIPTORS = 128;

  private static final AttributeKey<Use> USE = AttributeKey.valueOf("checkgate.use");

  private final int cap;
  private final Set<Use> open = ConcurrentHashMap.newKeySet();

  /**
   * Some of the longest idle, as of the last search. Searching for each one would cost too much.
   */
  private final Deque<Idle> candidates = new ArrayDeque<>();

  private record Idle(Use use, long since) {}

  CallerConnections(int cap) {
    this.cap = cap;
  }

  /** The cap that this process's limit on open files allows. */
  static int capFor(int maxConcurrent) {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
        ? capFor(
            maxConcurrent, unix.getMaxFileDescriptorCount() - unix.getOpenFileDescriptorCount())
        : MOST;
  }

  static int capFor(int maxConcurrent, long freeDescriptors) {
    long usable = freeDescriptors - SPARE_DESCRIPTORS;
    long forValidators = Math.min(usable / 2, 2L * maxConcurrent);
    return (int) Math.max(FEWEST, Math.min(MOST, usable - forValidators));
  }

  /** The use of a connection, given the connection or one of its streams. */
  static Use useOf(Channel channel) {
    return (channel instanceof Http2StreamChannel ? channel.parent() : channel).attr(USE).get();
  }

  /** Takes a new connection, or closes it if the cap is reached and every other one is busy. */
  void add(Channel channel) {
    var use = new Use(channel);
    channel.attr(USE).set(use);
    if (open.size() >= cap && !closeLongestIdle()) {
      channel.close();
      return;
    }
    open.add(use);
    channel.closeFuture().addListener(closed -> open.remove(use));
  }

  private synchronized boolean closeLongestIdle() {
    candidates.removeIf(idle -> idle.since() != idle.use().idleSince || !open.contains(idle.use()));
    if (candidates.isEmpty()) {
      open.stream()
          .map(use -> new Idle(use, use.idleSince))
          .filter(idle -> idle.since() != Use.BUSY)
          .sorted(Comparator.comparingLong(Idle::since))
          .limit(64)
          .forEach(candidates::add);
    }
    Idle longest = candidates.poll();
    if (longest != null) {
      open.remove(longest.use());
      longest.use().channel.eventLoop().execute(longest.use()::closeWhenIdle);
    }
    return longest != null;
  }

  int count() {
    return open.size();
  }

  List<Channel> channels() {
    return open.stream().map(use -> use.channel).toList();
  }

  /** Whether one connection has exchanges under way. Changed on its own loop only. */
  static final class Use {
    private static final long BUSY = Long.MAX_VALUE;

    private final Channel channel;
    private volatile long idleSince = System.nanoTime();
    private int exchanges;
    private boolean closing;
    private @Nullable String subject;

    private Use(Channel channel) {
      this.channel = channel;
    }

    /** Whom the caller's certificate names, or empty without one. */
    String subject() {
      if (subject == null) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        subject = tls == null ? "" : CertificateName.ofPeer(tls.engine().getSession());
      }
      return subject;
    }

    void begin() {
      if (exchanges++ == 0) {
        idleSince = BUSY;
      }
    }

    void end() {
      if (--exchanges == 0) {
        idleSince = System.nanoTime();
        if (closing) {
          channel.close();
        }
      }
    }

    /** A check may have arrived since it was chosen. */
    private void closeWhenIdle() {
      closing = true;
      if (exchanges == 0) {
        channel.close();
      }
    }
  }
}
