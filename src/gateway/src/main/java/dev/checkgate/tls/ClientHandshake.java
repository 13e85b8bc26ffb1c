package dev.checkgate.tls;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** The client's side of a TLS handshake, for any host name that DNS and certificates allow. */
public final class ClientHandshake {
  private static final Integer DNS_NAME = 2;

  private ClientHandshake() {}

  /** Adds TLS to a channel. The future gives the protocol that ALPN chose, or an empty string. */
  public static Future<String> start(Channel channel, SslContext context, String host, int port) {
    String name = host.replaceFirst("\\.$", "");
    SslHandler handler = context.newHandler(channel.alloc(), name, port);
    SSLParameters parameters = handler.engine().getSSLParameters();
    // To the JDK, as client or server, a name with an underscore is illegal. So it is not sent as
    // SNI, and is compared with the certificate here.
    boolean ownCheck = name.contains("_");
    if (ownCheck) {
      parameters.setEndpointIdentificationAlgorithm("");
    } else if (!NetUtil.isValidIpV4Address(name) && !NetUtil.isValidIpV6Address(name)) {
      // By themselves, the engines send only a name that has a dot.
      parameters.setServerNames(List.of(new SNIHostName(name)));
    }
    handler.engine().setSSLParameters(parameters);
    channel.pipeline().addFirst(handler);

    Promise<String> secured = channel.eventLoop().newPromise();
    handler
        .handshakeFuture()
        .addListener(
            handshake -> {
              if (!handshake.isSuccess()) {
                secured.setFailure(handshake.cause());
              } else if (ownCheck && !certifies(handler.engine().getSession(), name)) {
                secured.setFailure(
                    new SSLPeerUnverifiedException("The certificate is not for " + name));
              } else {
                secured.setSuccess(Objects.toString(handler.applicationProtocol(), ""));
              }
            });
    return secured;
  }

  private static boolean certifies(SSLSession session, String host) {
    String wildcard = host.contains(".") ? "*" + host.substring(host.indexOf('.')) : host;
    try {
      var names = ((X509Certificate) session.getPeerCertificates()[0]).getSubjectAlternativeNames();
      return names != null
          && names.stream()
              .filter(name -> DNS_NAME.equals(name.get(0)))
              .map(name -> String.valueOf(name.get(1)))
              .anyMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard));
    } catch (SSLPeerUnverifiedException | CertificateParsingException unusable) {
      return false;
    }
  }
}
