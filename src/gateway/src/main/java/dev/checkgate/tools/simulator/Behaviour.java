package dev.checkgate.tools.simulator;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.boot.convert.DurationStyle;

/**
 * How a simulated validator behaves.
 *
 * @param failureShare the share of checks answered with a 500, from 0 to 1
 */
public record Behaviour(Latency latency, Workers workers, double failureShare) {

  public Behaviour {
    if (!(failureShare >= 0 && failureShare <= 1)) {
      throw new IllegalArgumentException("the share of failures must be from 0 to 1");
    }
  }

  /** The time that one check takes a worker: uniformly random between two bounds. */
  public record Latency(Duration least, Duration most) {
    /** Parses {@code 100ms-200ms} or {@code 150ms}; a bare number is milliseconds. */
    public static Latency parse(String text) {
      String[] bounds = text.split("-", 2);
      Duration least = DurationStyle.detectAndParse(bounds[0].strip());
      Duration most = DurationStyle.detectAndParse(bounds[bounds.length - 1].strip());
      if (least.compareTo(most) > 0) {
        throw new IllegalArgumentException("the range '" + text + "' ends before it starts");
      }
      return new Latency(least, most);
    }

    long drawNanos() {
      return ThreadLocalRandom.current().nextLong(least.toNanos(), most.toNanos() + 1);
    }
  }

  /** The number of workers over time, counted from the first check. Zero is unlimited. */
  public record Workers(List<Step> steps) {
    public record Step(Duration from, int count) {}

    /** Parses {@code 150} or {@code 150,75@15s,600@27s}. */
    public static Workers parse(String text) {
      List<Step> steps = new ArrayList<>();
      for (String step : text.split(",", -1)) {
        String[] parts = step.strip().split("@", 2);
        Duration from = parts.length == 1 ? Duration.ZERO : DurationStyle.detectAndParse(parts[1]);
        boolean inOrder =
            steps.isEmpty() ? from.isZero() : from.compareTo(steps.get(steps.size() - 1).from) > 0;
        if (!parts[0].matches("\\d{1,9}") || !inOrder) {
          throw new IllegalArgumentException(
              "'" + text + "' is not a count with optional later changes, such as 150,75@15s");
        }
        steps.add(new Step(from, Integer.parseInt(parts[0])));
      }
      return new Workers(List.copyOf(steps));
    }
  }
}
