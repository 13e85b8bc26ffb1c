package dev.checkgate.limit;

/**
 * How many checks may be in flight. The unit of time is the validator timeout. An implementation
 * need not be thread-safe.
 */
public interface Limit {

  int limit();

  /** Notes that a check found no free permit. */
  void reached(double now);

  /** Learns from a call that was answered, turned away or timed out. */
  void record(Reading call);

  /** Whether load has been cut as far as it will be, so that overload explains no failure. */
  boolean isExhausted(double now);

  /** Undoes the cuts made while a validator, whose breaker has now opened, was failing. */
  void undoCutsSince(double failingSince);
}
