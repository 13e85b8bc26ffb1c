package dev.checkgate.check;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The classes of checks, in the order in which they are served. The labels are public. */
public enum Priority {
  CRITICAL,
  NORMAL,
  SHEDDABLE;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** Reads a label in any letter case. Anything else is normal. */
  public static Priority of(@Nullable String text) {
    String bare = text == null ? "" : text.strip();
    if (bare.equalsIgnoreCase(CRITICAL.label)) {
      return CRITICAL;
    }
    return bare.equalsIgnoreCase(SHEDDABLE.label) ? SHEDDABLE : NORMAL;
  }

  public String label() {
    return label;
  }
}
