package dev.checkgate.server;

import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * Percent-encodes what clients commonly leave bare in a path or a query, such as {@code |} and
 * braces. WebFlux would refuse the request with an empty 400.
 */
@Sharable
final class TargetEscaper extends ChannelInboundHandlerAdapter {
  private static final TargetEscaper INSTANCE = new TargetEscaper();
  private static final String BARE = "[^\\w\\-.~!$&'()*+,;=:@/?%s%%]|%%(?!\\p{XDigit}{2})";
  private static final Pattern BARE_IN_PATH = Pattern.compile(BARE.formatted(""));
  private static final Pattern BARE_IN_QUERY = Pattern.compile(BARE.formatted("\\[\\]"));

  /** Any scheme and host, the path, and any query. */
  private static final Pattern PARTS = Pattern.compile("(?s)((?:\\w+://[^/?]*)?)([^?]*)(.*)");

  private TargetEscaper() {}

  /** To be called between the decoding of a request and its handling. */
  static void prepare(Connection connection) {
    if (connection instanceof HttpServerRequest request
        && BARE_IN_PATH.matcher(request.uri()).find()) {
      connection.addHandlerLast(INSTANCE);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      request.setUri(
          PARTS
              .matcher(request.uri())
              .replaceFirst(
                  parts ->
                      Matcher.quoteReplacement(
                          parts.group(1)
                              + escape(BARE_IN_PATH, parts.group(2))
                              + escape(BARE_IN_QUERY, parts.group(3)))));
    }
    context.fireChannelRead(message);
  }

  /** The codecs read one character from each byte. */
  private static String escape(Pattern bare, String text) {
    return bare.matcher(text)
        .replaceAll(found -> "%%%02X".formatted((int) found.group().charAt(0)));
  }
}
