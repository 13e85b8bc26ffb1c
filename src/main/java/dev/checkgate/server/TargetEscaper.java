package dev.checkgate.server;

import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import java.util.regex.Pattern;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * Percent-encodes what clients commonly leave bare in a query, such as {@code |} and braces.
 * WebFlux would refuse the request with an empty 400.
 */
@Sharable
final class TargetEscaper extends ChannelInboundHandlerAdapter {
  private static final TargetEscaper INSTANCE = new TargetEscaper();
  private static final Pattern BARE =
      Pattern.compile("[^\\w\\-.~!$&'()*+,;=:@/?\\[\\]%]|%(?!\\p{XDigit}{2})");

  private TargetEscaper() {}

  /** To be called between the decoding of a request and its handling. */
  static void prepare(Connection connection) {
    if (connection instanceof HttpServerRequest request
        && request.uri().indexOf('?') >= 0
        && BARE.matcher(request.uri()).find()) {
      connection.addHandlerLast(INSTANCE);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      // The codecs read one character from each byte.
      request.setUri(
          BARE.matcher(request.uri())
              .replaceAll(bare -> "%%%02X".formatted((int) bare.group().charAt(0))));
    }
    context.fireChannelRead(message);
  }
}
