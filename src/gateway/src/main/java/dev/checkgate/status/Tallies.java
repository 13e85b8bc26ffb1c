package dev.checkgate.status;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Hands each check to its route's tally. This is all of the status page that runs on a check. */
public final class Tallies implements CheckListener {
  private final LongAdder unrouted = new LongAdder();
  private volatile Map<String, Tally> byRoute = Map.of();

  @Override
  public void ended(Call call, @Nullable Outcome outcome) {
    Tally tally = byRoute.get(call.route());
    if (tally != null) {
      tally.add(call, outcome);
    }
    if (call.route().isEmpty()) {
      unrouted.increment();
    }
  }

  /** Counts for these routes from now on, and for no others. */
  void follow(Map<String, Tally> routes) {
    Map<String, Tally> next = new HashMap<>(routes);
    if (routes.size() == 1) {
      // A request for any other path was meant for it.
      next.put("", routes.values().iterator().next());
    }
    byRoute = next;
  }

  /** The requests so far whose path had no route. */
  long unrouted() {
    return unrouted.sum();
  }
}
