package dev.checkgate.tls;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.pkitesting.CertificateBuilder.Algorithm;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslOptions;

/** Engines are asked, because a recent JDK as the peer cannot speak the weak ciphers at all. */
class CiphersTest {
  private static TlsContexts contexts(Algorithm kind, SslOptions options) throws Exception {
    var ours = new Authority("ours", kind);
    SslBundle own = ours.trustedBy(ours.issue("localhost"));
    return new TlsContexts(
        new DefaultSslBundleRegistry("own", SslBundle.of(own.getStores(), own.getKey(), options)));
  }

  private static String[] ciphersOf(SslContext context) {
    SSLEngine engine = context.newEngine(UnpooledByteBufAllocator.DEFAULT);
    try {
      return engine.getEnabledCipherSuites();
    } finally {
      ReferenceCountUtil.release(engine);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"rsa2048", "ed25519"})
  void everyDefaultCipherHasForwardSecrecy(Algorithm kind) throws Exception {
    TlsContexts contexts = contexts(kind, SslOptions.NONE);
    for (SslContext context :
        List.of(
            contexts.forServer("own", ClientAuth.NONE),
            contexts.forClient("own", true),
            contexts.forClient(null, true))) {
      assertThat(ciphersOf(context))
          .contains("TLS_AES_128_GCM_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256")
          .allMatch(name -> name.matches("TLS_(ECDHE|AES|CHACHA20)_.*"));
    }
  }

  @Test
  void aBundlesOwnChoiceWins() throws Exception {
    String[] chosen = {"TLS_RSA_WITH_AES_128_GCM_SHA256", "TLS_DHE_RSA_WITH_AES_128_GCM_SHA256"};
    TlsContexts contexts = contexts(Algorithm.rsa2048, SslOptions.of(chosen, null));
    assertThat(contexts.forServer("own", ClientAuth.NONE).cipherSuites()).containsExactly(chosen);
    assertThat(contexts.forClient("own", true).cipherSuites()).containsExactly(chosen);
  }
}
