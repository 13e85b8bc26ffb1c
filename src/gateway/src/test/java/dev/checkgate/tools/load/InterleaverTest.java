package dev.checkgate.tools.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterleaverTest {
  private static Interleaver of(String... weights) {
    return new Interleaver(MixOption.parse(List.of(weights)));
  }

  @Test
  void spreadsEachPartOverTheCycle() {
    assertThat(IntStream.generate(of("0.5", "0.1", "0.1")::next).limit(14))
        .containsExactly(0, 0, 1, 0, 2, 0, 0, 0, 0, 1, 0, 2, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3", "1 9", "100 900", "0.1 0.2 0.7", "0.000001 999999", "1 2.5 7 11 40"})
  void noPartEverStraysFromItsShare(String mix) {
    String[] texts = mix.split(" ", -1);
    double[] weights = Arrays.stream(texts).mapToDouble(Double::parseDouble).toArray();
    double total = Arrays.stream(weights).sum();
    Interleaver parts = of(texts);
    long[] counts = new long[weights.length];
    double furthest = 0;
    for (int sent = 1; sent <= 100_000; sent++) {
      counts[parts.next()]++;
      for (int part = 0; part < counts.length; part++) {
        furthest = Math.max(furthest, Math.abs(counts[part] - sent * weights[part] / total));
      }
    }
    assertThat(furthest).isLessThan(1);
  }
}
