package dev.checkgate.tls;

import io.netty.handler.ssl.ResumableX509ExtendedTrustManager;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Refuses a resumed session whose certificate has expired since its first handshake. */
final class ResumptionTrust extends X509ExtendedTrustManager
    implements ResumableX509ExtendedTrustManager {
  /** What the JDK passes where the key exchange says nothing about the certificate. */
  private static final String ANY_AUTH_TYPE = "UNKNOWN";

  private final X509ExtendedTrustManager trust;
  private final Runnable forgetSessions;
  private final AtomicBoolean forgotten = new AtomicBoolean();

  /**
   * @param forgetSessions runs at the first refusal. A peer would otherwise go on resuming that
   *     session, and never show its renewed certificate.
   */
  ResumptionTrust(X509ExtendedTrustManager trust, Runnable forgetSessions) {
    this.trust = trust;
    this.forgetSessions = forgetSessions;
  }

  @Override
  public void resumeClientTrusted(X509Certificate[] chain, SSLEngine engine)
      throws CertificateException {
    resume(chain, false);
  }

  @Override
  public void resumeServerTrusted(X509Certificate[] chain, SSLEngine engine)
      throws CertificateException {
    resume(chain, true);
  }

  private void resume(X509Certificate[] chain, boolean ofServer) throws CertificateException {
    if (!hasExpired(chain)) {
      return;
    }
    try {
      // The path to an authority may not need the one that has expired.
      if (ofServer) {
        trust.checkServerTrusted(chain, ANY_AUTH_TYPE);
      } else {
        trust.checkClientTrusted(chain, ANY_AUTH_TYPE);
      }
    } catch (CertificateException refused) {
      if (!forgotten.getAndSet(true)) {
        forgetSessions.run();
      }
      throw refused;
    }
  }

  private static boolean hasExpired(X509Certificate[] chain) {
    Instant now = Instant.now();
    return Stream.of(chain).anyMatch(each -> each.getNotAfter().toInstant().isBefore(now));
  }

  // A full handshake is left to the bundle.

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    trust.checkClientTrusted(chain, authType, engine);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    trust.checkClientTrusted(chain, authType, socket);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    trust.checkClientTrusted(chain, authType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    trust.checkServerTrusted(chain, authType, engine);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    trust.checkServerTrusted(chain, authType, socket);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    trust.checkServerTrusted(chain, authType);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return trust.getAcceptedIssuers();
  }
}
