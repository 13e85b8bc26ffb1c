package dev.checkgate.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;

/** A private certificate authority. */
final class Authority {
  final X509Bundle root;
  private final CertificateBuilder.Algorithm algorithm;

  Authority(String name) throws Exception {
    this(name, CertificateBuilder.Algorithm.ecp256);
  }

  Authority(String name, CertificateBuilder.Algorithm algorithm) throws Exception {
    this.algorithm = algorithm;
    root =
        lasting(Duration.ofDays(1))
            .subject("CN=" + name)
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
  }

  X509Bundle issue(String host) throws Exception {
    return issue(host, Duration.ofDays(1));
  }

  X509Bundle issue(String host, Duration validFor) throws Exception {
    // Written by hand, because the builder refuses wildcards and underscores.
    byte[] head = {0x30, (byte) (host.length() + 2), (byte) 0x82, (byte) host.length()};
    byte[] names =
        ByteBuffer.allocate(4 + host.length()).put(head).put(host.getBytes(US_ASCII)).array();
    return lasting(validFor)
        .subject("CN=" + host)
        .addExtensionOctetString("2.5.29.17", false, names)
        .buildIssuedBy(root);
  }

  X509Bundle issue(UnaryOperator<CertificateBuilder> names) throws Exception {
    return names.apply(lasting(Duration.ofDays(1))).buildIssuedBy(root);
  }

  /** A bundle that trusts this authority and shows that certificate, if any. */
  SslBundle trustedBy(X509Bundle own) {
    return trustedBy(own, own);
  }

  SslBundle trustedBy(X509Bundle certificate, X509Bundle withKeyOf) {
    var key =
        certificate == null
            ? null
            : PemSslStoreDetails.forCertificate(certificate.getCertificatePathPEM())
                .withPrivateKey(withKeyOf.getPrivateKeyPEM());
    return SslBundle.of(
        new PemSslStoreBundle(key, PemSslStoreDetails.forCertificate(root.getCertificatePEM())));
  }

  private CertificateBuilder lasting(Duration validFor) {
    return new CertificateBuilder()
        .algorithm(algorithm)
        .notBefore(Instant.now().minus(Duration.ofDays(2)))
        .notAfter(Instant.now().plus(validFor));
  }
}
