package dev.checkgate.io;

/** HTTP/2 forbids white space around a field's value, but gRPC libraries send it. */
public final class Http2Fields {
  private Http2Fields() {}

  /** Netty's own trim would also cut off bytes that are not ASCII. */
  public static CharSequence trim(CharSequence value) {
    int start = 0;
    int end = value.length();
    while (start < end && isBlank(value.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(value.charAt(end - 1))) {
      end--;
    }
    return value.subSequence(start, end);
  }

  private static boolean isBlank(char letter) {
    return letter == ' ' || letter == '\t';
  }
}
