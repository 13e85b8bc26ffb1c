package dev.checkgate.check;

import java.util.Locale;

/** What the cache did for a check. The labels are public. */
public enum CacheUse {
  HIT("hit"),
  /** It got the answer to a call that was already under way. */
  SHARED("fwd=miss; collapsed"),
  MISS("fwd=miss"),
  /** An expired answer stood in for a refusal. */
  STALE("fwd=stale; detail=stale-if-error");

  private final String label = name().toLowerCase(Locale.ROOT);
  private final String status;

  CacheUse(String parameters) {
    this.status = "checkgate; " + parameters;
  }

  public String label() {
    return label;
  }

  /** The value of RFC 9211's Cache-Status. */
  public String status() {
    return status;
  }
}
