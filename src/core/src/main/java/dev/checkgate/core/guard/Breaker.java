package dev.checkgate.core.guard;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.checkgate.core.Deadline;
import dev.checkgate.core.Health;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One validator's circuit breaker, and the only judge of whether it is down or hangs. It opens when
 * every call has failed for a while. It then allows one trial at a time, and a healthy answer
 * closes it.
 *
 * <p>A share of failures would not do: one caller can send any number of checks that fail, but
 * cannot stop the others' successes. A healthy answer takes no lock while all is well.
 */
public final class Breaker {
  private static final Logger log = LoggerFactory.getLogger(Breaker.class);

  /** How a call may go ahead. */
  public enum Pass {
    REFUSED,
    ORDINARY,
    /**
     * Only a call that has its whole timeout can show a hang. So this one is to get that, and to
     * run on if its caller leaves.
     */
    PROBE,
    /** A probe that decides whether the breaker closes. */
    TRIAL
  }

  /** What else can be done for the checks that this validator fails. */
  public enum Alternative {
    ANOTHER_VALIDATOR,
    /** The limit is letting a backlog clear, so timeouts are no sign of a hang yet. */
    LOWER_LIMIT,
    /** A backup takes them while the breaker is open, but not a trial that timed out. */
    BACKUP,
    NONE
  }

  private static final long NEVER = Long.MAX_VALUE;

  // The failures in a row that open it, and for how long they must go on.
  private static final int FAILURES_BESIDE_ANOTHER = 5;
  private static final int FAILURES_ALONE = 15;
  private static final long FAILING_NANOS = MILLISECONDS.toNanos(400);

  // Without another validator, successes must also have stopped for so many of their usual gaps. A
  // caller's own successes can make the gaps short, so error answers get a least time.
  private static final int GAPS = 15;
  private static final long LONGEST_GAP_NANOS = SECONDS.toNanos(2);
  private static final long ANSWERING_NANOS = SECONDS.toNanos(5);

  // Between trials. Beside another validator, each risks a check that would have been answered.
  private static final long PAUSE_ALONE_NANOS = MILLISECONDS.toNanos(400);
  private static final long PAUSE_BESIDE_ANOTHER_NANOS = SECONDS.toNanos(1);
  private static final long PAUSE_BESIDE_BACKUP_NANOS = SECONDS.toNanos(5);

  /** After so many calls in a row were cut short, as many at a time are probes. */
  private static final int CUT_SHORT_IN_A_ROW = 10;

  private final String name;

  private volatile boolean closed = true;
  private volatile long trialAt = NEVER;
  private volatile long succeededAt = NEVER;
  private volatile long usualGap;

  /** Whether every call so far, or the last one, had a healthy answer. */
  private volatile boolean well = true;

  private int failures;
  private long failingSince;
  private int cutShort;
  private long cutShortSince;
  private int probes;

  public Breaker(String name) {
    this.name = name;
  }

  public boolean isClosed() {
    return closed;
  }

  /** Whether it is closed, or due a trial. */
  public boolean takesCalls(long now) {
    return closed || now > trialAt;
  }

  /** Unless the call is refused, it must {@link #end} or be {@link #cutShort} exactly once. */
  public Pass tryPass(Deadline deadline, long now) {
    return well ? Pass.ORDINARY : passInDoubt(deadline, now);
  }

  private synchronized Pass passInDoubt(Deadline deadline, long now) {
    if (!takesCalls(now)) {
      return Pass.REFUSED;
    }
    if (!closed) {
      trialAt = NEVER;
      return Pass.TRIAL;
    }
    if (cutShort == CUT_SHORT_IN_A_ROW
        && now - cutShortSince > deadline.timeoutNanos()
        && probes < CUT_SHORT_IN_A_ROW) {
      probes++;
      return Pass.PROBE;
    }
    return Pass.ORDINARY;
  }

  /**
   * Notes a call whose caller left, or that had too little time. If all are such, a hang could go
   * unseen.
   */
  public synchronized void cutShort(Pass pass, long startedAt, long now) {
    well = false;
    cutShortSince = cutShort == 0 ? startedAt : cutShortSince;
    cutShort = Math.min(cutShort + 1, CUT_SHORT_IN_A_ROW);
    release(pass, now);
  }

  /**
   * Notes how a call ended.
   *
   * @param answered whether the validator gave an answer, even an error
   */
  public void end(Pass pass, Health health, boolean answered, Alternative alternative, long now) {
    if (health == Health.HEALTHY) {
      long before = succeededAt;
      long gap = before == NEVER ? 0 : Math.min(LONGEST_GAP_NANOS, now - before);
      long usual = usualGap;
      usualGap = usual == 0 ? gap : usual + (gap - usual) / 8;
      succeededAt = now;
    }
    if (health != Health.HEALTHY || pass != Pass.ORDINARY || !well) {
      judge(pass, health, answered, alternative, now);
    }
  }

  private synchronized void judge(
      Pass pass, Health health, boolean answered, Alternative alternative, long now) {
    cutShort = answered ? 0 : cutShort;
    release(pass, now);
    // While it is open, the calls that were under way when it opened are old news.
    if (health == Health.UNKNOWN || (!closed && pass != Pass.TRIAL)) {
      return;
    }
    boolean alone = alternative != Alternative.ANOTHER_VALIDATOR;
    boolean excused = alternative == Alternative.LOWER_LIMIT && health == Health.TIMED_OUT;
    well = health == Health.HEALTHY;
    failingSince = failures == 0 ? now : failingSince;
    failures = well ? 0 : Math.min(failures + 1, FAILURES_ALONE);
    if (well && !closed) {
      closed = true;
      log.info("Validator {} answers again: its breaker is closed", name);
    } else if (closed && !excused && isDown(answered, alone, now)) {
      closed = false;
      log.warn("Validator {} is failing: its breaker is open", name);
    }
    trialAt = closed ? NEVER : now + pauseAfter(health, alternative);
  }

  private static long pauseAfter(Health health, Alternative alternative) {
    if (alternative == Alternative.BACKUP && health == Health.TIMED_OUT) {
      return PAUSE_BESIDE_BACKUP_NANOS;
    }
    return alternative == Alternative.ANOTHER_VALIDATOR
        ? PAUSE_BESIDE_ANOTHER_NANOS
        : PAUSE_ALONE_NANOS;
  }

  private boolean isDown(boolean answered, boolean alone, long now) {
    if (failures < (alone ? FAILURES_ALONE : FAILURES_BESIDE_ANOTHER)
        || now - failingSince < FAILING_NANOS) {
      return false;
    }
    long grace = Math.max(GAPS * usualGap, answered ? ANSWERING_NANOS : 0);
    boolean stillSucceeding = succeededAt != NEVER && now - succeededAt < grace;
    return !(alone && stillSucceeding);
  }

  /** A trial that shows nothing is followed by another at once. */
  private void release(Pass pass, long now) {
    probes -= pass == Pass.PROBE ? 1 : 0;
    trialAt = pass == Pass.TRIAL ? now - 1 : trialAt;
  }
}
