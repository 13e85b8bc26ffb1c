package dev.checkgate.core;

import java.util.Locale;

/** The classes of checks, in the order in which they are served. The labels are public. */
public enum Priority {
  CRITICAL,
  NORMAL,
  SHEDDABLE;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** Reads a label in any letter case. Anything else is normal. */
  public static Priority of(String text) {
    if (text.equalsIgnoreCase(CRITICAL.label)) {
      return CRITICAL;
    }
    return text.equalsIgnoreCase(SHEDDABLE.label) ? SHEDDABLE : NORMAL;
  }

  public String label() {
    return label;
  }
}
