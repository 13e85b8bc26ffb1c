package dev.checkgate.tools.load;

import dev.checkgate.tools.load.wire.Part;
import java.util.Arrays;
import java.util.List;

/** Chooses each check's part by smooth weighted round-robin, so that no part comes in bursts. */
final class Interleaver {
  /** Weights are scaled to whole numbers, so that a long run does not drift. */
  static final int DECIMALS = 6;

  private final long[] weights;
  private final long[] credit;
  private final long total;

  Interleaver(List<Part> mix) {
    this.weights =
        mix.stream()
            .mapToLong(part -> part.weight().movePointRight(DECIMALS).longValueExact())
            .toArray();
    this.credit = new long[weights.length];
    this.total = Arrays.stream(weights).sum();
  }

  /** The index of the next check's part, or 0 without a mix. */
  int next() {
    if (weights.length == 0) {
      return 0;
    }
    int chosen = 0;
    for (int part = 0; part < weights.length; part++) {
      credit[part] += weights[part];
      if (credit[part] > credit[chosen]) {
        chosen = part;
      }
    }
    credit[chosen] -= total;
    return chosen;
  }
}
