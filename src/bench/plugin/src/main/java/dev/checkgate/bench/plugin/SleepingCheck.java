package dev.checkgate.bench.plugin;

import dev.checkgate.blocking.BlockingCheck;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** Blocks its thread for 100 to 200 ms, as the Tomcat and Helidon subjects do. */
public final class SleepingCheck implements BlockingCheck {
  @Override
  public Optional<Answer> check(Request request) throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextLong(100, 201));
    return Optional.of(Answer.json(200, "{\"backend\":\"in-process\"}"));
  }
}
