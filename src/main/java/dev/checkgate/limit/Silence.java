package dev.checkgate.limit;

/**
 * Notices that answers have stopped, and tells an overload, which a low limit cures, from a hang,
 * which is the breaker's business.
 */
final class Silence {
  /** How long a validator may need to work off the calls that were abandoned in its queue. */
  static final double DRAIN_TIME = 20;

  /** Misses in a row, beyond the validator's usual loss. Under a limit, fewer are proof enough. */
  private static final int RUN = 10;

  private static final int LIMITED_RUN = 7;
  private static final int ANSWER_RUN = 5;

  /** One stall of the gateway brings its timeouts all at once; a silence lasts. */
  private static final double QUIET_TIME = 0.25;

  /** A silence this soon after the last was brought on by the load that returned. */
  private static final double RELAPSE_TIME = 8;

  private static final double NEVER = Double.NEGATIVE_INFINITY;

  private double beganAt = NEVER;
  private double endedAt = NEVER;
  private double misses;
  private double firstMissAt;
  private int missedTrials;
  private int answersInARow;
  private boolean beganUnderLimit;

  private double newestSentAt = NEVER;
  private double newestLatency;
  private boolean onlyJustMadeIt;
  private double answerRate = Double.POSITIVE_INFINITY;

  boolean isOn() {
    return beganAt > endedAt;
  }

  /**
   * An answer to a call sent during the silence shows that the queue has gone. Among older calls
   * one may be a stray, but if there was no limit, a run of them shows that it was only a stall.
   */
  boolean isEndedBy(Reading call) {
    answersInARow = isOn() && call.answered() ? answersInARow + 1 : 0;
    boolean stall = !beganUnderLimit && answersInARow >= ANSWER_RUN;
    return stall || (answersInARow > 0 && call.sentAt() >= beganAt);
  }

  void end(double now) {
    endedAt = now;
    misses = 0;
  }

  double endedAt() {
    return endedAt;
  }

  /**
   * @param rate the answers that have lately come in one timeout
   * @param expected the latency that they should have
   */
  void answered(Reading call, double rate, double expected) {
    misses = 0;
    answerRate = rate;
    // The last answers to arrive are always slow ones, so the last to be sent are asked instead.
    if (call.sentAt() > newestSentAt) {
      newestSentAt = call.sentAt();
      newestLatency = (newestLatency + call.latency()) / 2;
      onlyJustMadeIt = newestLatency > (1 + expected) / 2;
    }
  }

  /** Returns whether a silence begins with this miss. */
  boolean missed(Reading call, double usualMissShare, boolean limited) {
    double now = call.endedAt();
    if (misses == 0) {
      firstMissAt = now;
    }
    misses += 1 - usualMissShare;
    if (isOn()) {
      missedTrials += call.sentAt() >= beganAt ? 1 : 0;
      return false;
    }
    if (misses < (limited ? LIMITED_RUN : RUN) || now - firstMissAt < QUIET_TIME) {
      return false;
    }
    beganAt = now;
    beganUnderLimit = limited;
    missedTrials = 0;
    return true;
  }

  /**
   * Before a hang, answers are as quick as ever, and it costs the calls of little more than one
   * timeout. Behind a growing queue the last answers only just make it, and a surge costs far more.
   */
  boolean isOverload() {
    boolean surge = misses > 2.2 * answerRate + 1.5 * RUN;
    return surge || onlyJustMadeIt || beganAt - endedAt < RELAPSE_TIME;
  }

  /** Whether the low limit has had its chance. */
  boolean isHopeless(double now) {
    return isOn() && missedTrials >= 2 && (!isOverload() || now - beganAt >= DRAIN_TIME);
  }
}
