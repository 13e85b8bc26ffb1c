package dev.checkgate.tls;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.CipherSuiteFilter;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.util.Set;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedTrustManager;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslOptions;

/** How each side turns a bundle into Netty's context. */
final class ContextFactories {
  private static final String[] BOTH = {
    ApplicationProtocolNames.HTTP_2, ApplicationProtocolNames.HTTP_1_1
  };

  /** Of Netty's defaults, only those with RSA key exchange lack it. */
  private static final CipherSuiteFilter FORWARD_SECRECY =
      (chosen, defaults, supported) ->
          defaults.stream().filter(name -> !name.startsWith("TLS_RSA_")).toArray(String[]::new);

  private ContextFactories() {}

  static RenewableContext.Factory server(ClientAuth clientAuth) {
    return (bundle, keys, forgetSessions) -> {
      if (bundle.getStores().getKeyStore() == null) {
        throw new IllegalArgumentException("it has no keystore");
      }
      // The JDK's own authorities would admit anyone who holds a public certificate.
      if (clientAuth != ClientAuth.NONE && bundle.getStores().getTrustStore() == null) {
        throw new IllegalArgumentException("client-auth needs a truststore");
      }
      var builder = SslContextBuilder.forServer(bundle.getManagers().getKeyManagerFactory());
      return build(builder.clientAuth(clientAuth), BOTH, bundle, keys, forgetSessions);
    };
  }

  static RenewableContext.Factory client(boolean offerHttp2) {
    String[] protocols = offerHttp2 ? BOTH : new String[] {ApplicationProtocolNames.HTTP_1_1};
    return (bundle, keys, forgetSessions) -> {
      var builder =
          SslContextBuilder.forClient()
              .keyManager(bundle.getManagers().getKeyManagerFactory())
              .endpointIdentificationAlgorithm("HTTPS");
      return build(builder, protocols, bundle, keys, forgetSessions);
    };
  }

  private static SslContext build(
      SslContextBuilder builder,
      String[] protocols,
      SslBundle bundle,
      BundleKeys keys,
      Runnable forgetSessions) {
    Set<String> ciphers = SslOptions.asSet(bundle.getOptions().getCiphers());
    // It would ignore a choice of TLS 1.3 ciphers. An authority's kind of key is likely its peers'
    // too.
    boolean suitsBoringSsl = ciphers == null && keys.areAllCommon();
    var trust = (X509ExtendedTrustManager) bundle.getManagers().getTrustManagers()[0];
    try {
      return builder
          // Netty takes BoringSSL wherever it loads.
          .sslProvider(suitsBoringSsl ? null : SslProvider.JDK)
          .trustManager(new ResumptionTrust(trust, forgetSessions))
          .protocols(bundle.getOptions().getEnabledProtocols())
          .ciphers(ciphers, ciphers == null ? FORWARD_SECRECY : IdentityCipherSuiteFilter.INSTANCE)
          .applicationProtocolConfig(
              new ApplicationProtocolConfig(
                  ApplicationProtocolConfig.Protocol.ALPN,
                  SelectorFailureBehavior.NO_ADVERTISE,
                  SelectedListenerFailureBehavior.ACCEPT,
                  protocols))
          .build();
    } catch (SSLException unusable) {
      throw new IllegalArgumentException(unusable);
    }
  }
}
