package dev.checkgate.status;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a sample now, and then once a second on a thread of its own. */
public final class Sampler implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Sampler.class);

  private final Status status;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Sampler::newThread);

  public Sampler(Status status, Runnable sample) {
    this.status = status;
    sample.run();
    Runnable guarded =
        () -> {
          try {
            sample.run();
          } catch (RuntimeException bug) {
            log.error("The status page missed a sample", bug); // Thrown, it would end them all.
          }
        };
    // At a fixed rate, a pause would be followed by a burst of empty samples.
    var unused = thread.scheduleWithFixedDelay(guarded, 1, 1, SECONDS);
  }

  /** Not one of Netty's, which must never block: a sample may wait for a histogram's writer. */
  private static Thread newThread(Runnable task) {
    var thread = new Thread(task, "status");
    thread.setDaemon(true);
    return thread;
  }

  public Status status() {
    return status;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
