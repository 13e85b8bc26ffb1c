package dev.checkgate.settings;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Words the mistakes in the keys under one prefix.
 *
 * @param inherited the keys whose values are the top level's
 * @param found gets one sentence for each mistake
 */
record Problems(String prefix, Set<String> inherited, List<String> found) {
  static final Duration MILLISECOND = Duration.ofMillis(1);
  private static final Duration HOUR = Duration.ofHours(1);

  /** Reports what a parser finds wrong with a value. */
  void parsing(String key, Runnable parser) {
    try {
      parser.run();
    } catch (IllegalArgumentException malformed) {
      report(key, String.valueOf(malformed.getMessage()));
    }
  }

  void within(String key, @Nullable Duration value, Duration least) {
    within(key, value, least, HOUR);
  }

  void within(String key, @Nullable Duration value, Duration least, Duration most) {
    if (value != null && (value.compareTo(least) < 0 || value.compareTo(most) > 0)) {
      report(
          key, "must be from " + text(least) + " to " + most.toHours() + "h, not " + text(value));
    }
  }

  void within(String key, @Nullable Integer value, int least, int most) {
    if (value != null && (value < least || value > most)) {
      report(key, "must be from " + least + " to " + most + ", not " + value);
    }
  }

  void require(boolean holds, String key, String otherwise) {
    if (!holds) {
      report(key, otherwise);
    }
  }

  void report(String key, String problem) {
    String end = inherited.contains(key) ? ". It is inherited from the top level." : ".";
    found.add(key(key) + " " + problem + end);
  }

  String key(String rest) {
    return prefix + "." + rest;
  }

  static String text(Duration duration) {
    return duration.toMillis() + "ms";
  }
}
