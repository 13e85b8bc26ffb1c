package dev.checkgate.io;

import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;

import io.netty.handler.codec.http.HttpHeaders;

/** The gateway removes only the chunked coding, so it cannot pass on a body that has another. */
public final class TransferCodings {
  private TransferCodings() {}

  public static boolean hasOtherThanChunked(HttpHeaders headers) {
    return headers.contains(TRANSFER_ENCODING)
        && headers.getAll(TRANSFER_ENCODING).stream()
            .anyMatch(codings -> !codings.matches("(?i)([\\s,]|chunked|identity)*+"));
  }
}
