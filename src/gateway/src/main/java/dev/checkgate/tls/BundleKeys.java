package dev.checkgate.tls;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.interfaces.ECKey;
import java.security.interfaces.RSAKey;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/**
 * What a bundle holds. Matching private keys follow from the certificates, so equal values need no
 * renewal.
 */
record BundleKeys(Set<List<Certificate>> own, Set<List<Certificate>> trusted) {
  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "DSA", "SHA256withDSA");
  private static final byte MESSAGE = 1;

  /**
   * @throws IllegalArgumentException if a key is not its certificate's, which would otherwise show
   *     only as failed handshakes
   */
  static BundleKeys of(SslBundle bundle) {
    try {
      if (!keysMatch(bundle)) {
        throw new IllegalArgumentException("its private key does not match its certificate");
      }
      return new BundleKeys(
          chains(bundle.getStores().getKeyStore()), chains(bundle.getStores().getTrustStore()));
    } catch (GeneralSecurityException unreadable) {
      throw new IllegalArgumentException(unreadable);
    }
  }

  /** RSA, P-256 and P-384. */
  boolean areAllCommon() {
    return Stream.concat(own.stream(), trusted.stream())
        .map(chain -> chain.get(0).getPublicKey())
        .allMatch(
            key ->
                key.getAlgorithm().equals("RSA")
                    || (key instanceof ECKey curve
                        && curve.getParams().getOrder().bitLength() <= 384));
  }

  private static Set<List<Certificate>> chains(@Nullable KeyStore store) throws KeyStoreException {
    Set<List<Certificate>> chains = new HashSet<>();
    if (store != null) {
      for (String alias : Collections.list(store.aliases())) {
        Certificate[] chain = store.getCertificateChain(alias);
        if (chain != null) {
          chains.add(List.of(chain));
        } else if (store.isCertificateEntry(alias)) {
          chains.add(List.of(store.getCertificate(alias)));
        }
      }
    }
    return chains;
  }

  private static boolean keysMatch(SslBundle bundle) throws GeneralSecurityException {
    KeyStore store = bundle.getStores().getKeyStore();
    if (store == null) {
      return true;
    }
    String password = bundle.getKey().getPassword();
    password = password != null ? password : bundle.getStores().getKeyStorePassword();
    for (String alias : Collections.list(store.aliases())) {
      if (store.getKey(alias, password == null ? null : password.toCharArray())
              instanceof PrivateKey key
          && !isPair(key, store.getCertificate(alias).getPublicKey())) {
        return false;
      }
    }
    return true;
  }

  private static boolean isPair(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    // An RSA-PSS key signs only with its own parameters.
    if (key instanceof RSAKey rsa) {
      return certified instanceof RSAKey other && rsa.getModulus().equals(other.getModulus());
    }
    String kind = key.getAlgorithm();
    String algorithm = SIGNATURES.getOrDefault(kind, kind);
    var signer = Signature.getInstance(algorithm);
    signer.initSign(key);
    signer.update(MESSAGE);
    byte[] signed = signer.sign();
    try {
      var verifier = Signature.getInstance(algorithm);
      verifier.initVerify(certified);
      verifier.update(MESSAGE);
      return verifier.verify(signed);
    } catch (InvalidKeyException | SignatureException ofAnotherKind) {
      return false;
    }
  }
}
