package dev.checkgate.server;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** The name that a client certificate gives its caller. */
final class CertificateName {
  private static final Integer DNS_NAME = 2;
  private static final Integer URI = 6;

  /** Within a value, the JDK escapes the equals sign. */
  private static final Pattern COMMON_NAME = Pattern.compile("(^|[,+])CN=");

  private CertificateName() {}

  /**
   * The subject in the form of RFC 2253, or empty without a certificate. A subject without a common
   * name may be every caller's, as with SPIFFE, so an alternative name then comes first.
   */
  static String ofPeer(SSLSession session) {
    X509Certificate certificate;
    try {
      certificate = (X509Certificate) session.getPeerCertificates()[0];
    } catch (SSLPeerUnverifiedException none) {
      return "";
    }
    String subject = certificate.getSubjectX500Principal().getName();
    return COMMON_NAME.matcher(subject).find()
        ? subject
        : first(URI, certificate).or(() -> first(DNS_NAME, certificate)).orElse(subject);
  }

  private static Optional<String> first(Integer kind, X509Certificate certificate) {
    try {
      return Stream.ofNullable(certificate.getSubjectAlternativeNames())
          .flatMap(Collection::stream)
          .filter(name -> kind.equals(name.get(0)))
          .map(name -> String.valueOf(name.get(1)))
          .findFirst();
    } catch (CertificateParsingException malformed) {
      return Optional.empty();
    }
  }
}
