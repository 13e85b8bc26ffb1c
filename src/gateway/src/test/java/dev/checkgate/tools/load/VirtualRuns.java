package dev.checkgate.tools.load;

import dev.checkgate.tools.load.CapacitySearch.Finding;
import dev.checkgate.tools.load.Ending.Kind;
import dev.checkgate.tools.load.wire.Target;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.LongFunction;

/** Runs on virtual time, through the real schedule and tally. */
final class VirtualRuns {
  static final long MS = 1_000_000;
  static final Target TARGET = Target.of(URI.create("h2c://127.0.0.1/check"), 0);
  static final Expected EXPECTED = Expected.of(List.of(), false);
  static final Ending OK = new Ending(Kind.SUCCESS, "200", null);

  record Reply(long nanos, Ending ending) {}

  /** Workers behind a queue. */
  record Workers(int count, int leastMs, int mostMs) {
    int perSecond() {
      return count * 2000 / (leastMs + mostMs);
    }

    Result take(Plan plan, Random random) {
      var freeAt = new PriorityQueue<>(Collections.nCopies(count, 0L));
      return run(
          plan,
          random,
          due -> {
            long done = Math.max(due, freeAt.remove()) + random.nextLong(leastMs * MS, mostMs * MS);
            freeAt.add(done);
            return new Reply(done - due, OK);
          });
    }

    Finding search(Duration timeout, Random random) throws InterruptedException {
      return CapacitySearch.find(
          20_000,
          rate -> Optional.of(Step.of(take(SizeCommand.plan(rate, timeout, null), random), 99)));
    }
  }

  private VirtualRuns() {}

  static Result run(Plan plan, Random random, LongFunction<Reply> replyByDueTime) {
    var tally = new Tally(plan, TARGET, EXPECTED);
    var schedule = new Schedule(plan, random);
    while (schedule.hasNext()) {
      long due = schedule.take();
      Reply reply = replyByDueTime.apply(due);
      tally.issued(due, 0);
      tally.ended(0, due, 0, reply.nanos(), reply.ending());
    }
    return tally.result("HTTP/2", schedule.peek());
  }
}
