package dev.checkgate.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.HexFormat;
import javax.security.auth.x500.X500Principal;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;

/**
 * A self-signed certificate for {@code localhost} that lives in memory and trusts only itself. The
 * warm-up needs one, since a JVM's first handshake alone outlasts the timeout, and the JDK has no
 * public way to make one.
 */
public final class ThrowawayBundle {
  private static final int INTEGER = 0x02;
  private static final int BITS = 0x03;
  private static final int TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final byte[] SHA256_WITH_RSA =
      HexFormat.of().parseHex("300d06092a864886f70d01010b0500");

  private ThrowawayBundle() {}

  public static SslBundle create() {
    try {
      var generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      KeyPair keys = generator.generateKeyPair();
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry(
          "key", keys.getPrivate(), "none".toCharArray(), new Certificate[] {selfSigned(keys)});
      return SslBundle.of(SslStoreBundle.of(store, null, store), SslBundleKey.of("none"));
    } catch (GeneralSecurityException | IOException unsupported) {
      throw new IllegalStateException(unsupported);
    }
  }

  private static Certificate selfSigned(KeyPair keys) throws GeneralSecurityException {
    byte[] name = new X500Principal("CN=localhost").getEncoded();
    byte[] validity =
        der(
            SEQUENCE,
            der(TIME, "19700101000000Z".getBytes(US_ASCII)),
            der(TIME, "99991231235959Z".getBytes(US_ASCII)));
    byte[] content =
        der(
            SEQUENCE,
            der(INTEGER, new byte[] {1}),
            SHA256_WITH_RSA,
            name,
            validity,
            name,
            keys.getPublic().getEncoded());
    var signer = Signature.getInstance("SHA256withRSA");
    signer.initSign(keys.getPrivate());
    signer.update(content);
    byte[] signed = der(SEQUENCE, content, SHA256_WITH_RSA, der(BITS, new byte[1], signer.sign()));
    return CertificateFactory.getInstance("X.509")
        .generateCertificate(new ByteArrayInputStream(signed));
  }

  /** One ASN.1 value. Nothing here is from 128 to 255 bytes long, or longer than 65535. */
  private static byte[] der(int tag, byte[]... parts) {
    var content = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      content.writeBytes(part);
    }
    var value = new ByteArrayOutputStream();
    value.write(tag);
    if (content.size() >= 128) {
      value.write(0x82);
      value.write(content.size() >> 8);
    }
    value.write(content.size());
    value.writeBytes(content.toByteArray());
    return value.toByteArray();
  }
}
