package dev.checkgate.tools.load;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.checkgate.tools.load.wire.Part;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MixOptionTest {
  private static Part part(String argument) {
    return MixOption.parse(List.of(argument)).get(0);
  }

  @Test
  void aValueKeepsItsPunctuation() {
    Part part = part(".5: A = x:y, z; q=1 | B=one\\|two|C=");

    assertThat(part.weight()).isEqualByComparingTo("0.5");
    assertThat(part.headers().entries())
        .extracting(header -> Map.entry(header.getKey(), header.getValue()))
        .containsExactly(entry("A", "x:y, z; q=1"), entry("B", "one|two"), entry("C", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", ".", "0", "0.0", "-1", "NaN", "1e3", "1/3", "1000000", "0.0000001", "A=b"})
  void refusesABadWeight(String weight) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MixOption.parse(List.of("1", weight + ":Cookie=hush")))
        .withMessageStartingWith("--mix #2 must start with a weight")
        .withMessageNotContaining("hush");
  }

  @ParameterizedTest
  @CsvSource({
    "1:, header 1 must look like",
    "1:=hush, header 1 must look like",
    "1:Authorization: Bearer hush==, header 1 must look like",
    "1:Cookie=a|hush, header 2 must look like",
    "1:Cookie=hush|, header 2 must look like",
    "'1:Cookie=hush\r\nB: c', header 1 may hold only printable ASCII",
    "1:Cookie=hush€, header 1 may hold only printable ASCII",
    "1:Cookie=hush|cookie=hush, header 2 repeats"
  })
  void refusesABadHeaderWithoutQuotingIt(String argument, String complaint) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> part(argument))
        .withMessageContaining(complaint)
        .withMessageNotContaining("hush");
  }

  @Test
  void statesTheLimitOnParts() {
    assertThat(MixOption.parse(Collections.nCopies(16, "1"))).hasSize(16);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MixOption.parse(Collections.nCopies(17, "1")))
        .withMessageContaining("at most 16");
  }

  @ParameterizedTest
  @CsvSource({
    "9, #1 (no headers)",
    "1:A=b|Animal=monkey, #1 A=b | Animal=monkey",
    "1:A=b|AUTHORIZATION=Bearer hush, #1 A=b | AUTHORIZATION",
    "1:Proxy-Authorization=hush, #1 Proxy-Authorization",
    "1:Cookie=id=hush|more=hush, #1 Cookie | more",
    "1:X-Api-Key=hush, #1 X-Api-Key",
    "1:x-token-bin=hush, #1 x-token-bin",
    "1:SecretWord=hush, #1 SecretWord",
    "1:A=b;Authorization=hush, #1 A",
    "1:A=0123456789012345678901234567890123456789x, #1 A=0123456789012345678901234567890123456789..."
  })
  void aLabelShowsNoCredential(String argument, String label) {
    assertThat(part(argument).label()).isEqualTo(label);
  }
}
