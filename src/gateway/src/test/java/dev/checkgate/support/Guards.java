package dev.checkgate.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import reactor.blockhound.BlockHound;

/** Fails any test in which an event loop blocked, and any class that leaked a buffer. */
public final class Guards implements AfterEachCallback, AfterAllCallback {
  private static final Queue<String> BLOCKING_CALLS = new ConcurrentLinkedQueue<>();
  private static final Queue<String> LEAKS = new ConcurrentLinkedQueue<>();

  static {
    Awaitility.setDefaultTimeout(Duration.ofSeconds(30));
    Awaitility.setDefaultPollDelay(Duration.ZERO);
    Awaitility.setDefaultPollInterval(Duration.ofMillis(10));
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
    ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(new RecordingDetectors());
    BlockHound.install(
        builder ->
            builder
                // A never-blocking offer to a bounded queue, behind a lock held for a few steps.
                .allowBlockingCallsInside("ch.qos.logback.core.AsyncAppenderBase", "put")
                .allowBlockingCallsInside("java.util.concurrent.PriorityBlockingQueue", "offer")
                .allowBlockingCallsInside(
                    "io.opentelemetry.sdk.trace.export.BatchSpanProcessor", "onEnd")

                // A loop with nothing to do waits for its next poll.
                .allowBlockingCallsInside("dev.checkgate.io.PollWatch", "pause")

                // Once in a JVM's life.
                .allowBlockingCallsInside("java.lang.ClassLoader", "loadClass")
                .allowBlockingCallsInside("sun.net.NetProperties", "loadDefaultProperties")
                // Recorded, not thrown: a pipeline would turn the error into a tidy 502.
                .blockingMethodCallback(method -> BLOCKING_CALLS.add(method + stack())));
  }

  /** For the tests' own clients and servers: Reactor Netty's can drop a buffer when cancelled. */
  public static final ByteBufAllocator UNTRACKED = new UnpooledByteBufAllocator(false, true);

  /** Takes the blocking calls seen so far. */
  public static List<String> blockingCalls() {
    return drain(BLOCKING_CALLS);
  }

  /** Takes the leaks found so far, after giving the collector the chance to find them. */
  public static List<String> leaks() {
    System.gc();
    // The detector looks at what was collected whenever it tracks another buffer.
    ByteBufAllocator.DEFAULT.directBuffer(1).release();
    return drain(LEAKS);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    assertThat(blockingCalls()).as("blocking calls on an event loop").isEmpty();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    assertThat(leaks()).as("leaked buffers").isEmpty();
  }

  private static List<String> drain(Queue<String> queue) {
    List<String> taken = new ArrayList<>();
    for (String next = queue.poll(); next != null; next = queue.poll()) {
      taken.add(next);
    }
    return taken.stream().distinct().limit(3).toList();
  }

  private static String stack() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.limit(30).map(frame -> "\n  at " + frame).collect(Collectors.joining()));
  }

  private static final class RecordingDetectors extends ResourceLeakDetectorFactory {
    @Override
    @SuppressWarnings("deprecation") // Abstract in the factory.
    public <T> ResourceLeakDetector<T> newResourceLeakDetector(
        Class<T> type, int interval, long most) {
      return new ResourceLeakDetector<>(type, interval) {
        @Override
        protected boolean needReport() {
          return true;
        }

        @Override
        protected void reportTracedLeak(String resource, String records) {
          LEAKS.add(resource + records);
        }

        @Override
        protected void reportUntracedLeak(String resource) {
          LEAKS.add(resource);
        }
      };
    }
  }
}
