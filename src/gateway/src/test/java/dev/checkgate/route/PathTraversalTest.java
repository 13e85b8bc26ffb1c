package dev.checkgate.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PathTraversalTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "/..",
        "/../x",
        "/a/../../x",
        "/%2e%2E/x",
        "/.%2e",
        "/..%2Fx",
        "/a%2F..%2F..%2Fx",
        "/..%5Cx",
        "/a%5c..",
        "/..;/x",
        "/..%3Bjsessionid=1/x",
        "/%252e%252e/x",
        "/%25252e%25252e/x",
        "/%2525252e%2525252e/x",
        "/%25%32%65%25%32%65/x",
        "/.%09./x",
        "/..%20/x",
        "/..%00",
        "/..%3Fx",
        "/%c0%ae%c0%ae/x",
        "/..%c0%afx",
        "/..%c1%9cx",
        "/%e0%80%ae%e0%80%ae/x",
        "/%25u002e%25u002e/x",
        "/%EF%BC%8E%EF%BC%8E%EF%BC%8Fx",
        "/%E2%80%A5/x"
      })
  void aParentSegmentIsFoundInAnyEncoding(String subpath) {
    assertThat(PathTraversal.isIn(subpath)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "/",
        "//x",
        "/./x",
        "/.well-known/x",
        "/a..b",
        "/.../x",
        "/%E2%80%A6",
        "/compare/v1...v2",
        "/..data",
        "/a%2Fb",
        "/100%25",
        "/%25zz",
        "/a%20b",
        "/%C3%BC",
        "/%FC",
        "/%E0%A4%85",
        "/%F0%9F%98%80",
        "/%24%5C",
        "/risk.v1.Scorer/Score"
      })
  void ordinaryPathsPass(String subpath) {
    assertThat(PathTraversal.isIn(subpath)).isFalse();
  }

  @Test
  void noMixOfEscapesHidesOne() {
    var random = new Random(7);
    for (int round = 0; round < 1000; round++) {
      String text = "a/../../b";
      for (int layer = random.nextInt(4); layer > 0; layer--) {
        text =
            text.chars()
                .mapToObj(
                    c ->
                        c == '%' || random.nextBoolean()
                            ? "%%%02x".formatted(c)
                            : Character.toString(c))
                .collect(Collectors.joining());
      }
      assertThat(PathTraversal.isIn("/" + text)).as(text).isTrue();
    }
  }
}
