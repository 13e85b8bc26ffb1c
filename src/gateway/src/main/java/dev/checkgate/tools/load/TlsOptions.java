package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.Tool.require;

import dev.checkgate.tls.TlsContexts;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import picocli.CommandLine.Option;

/** Certificates and keys. They become an SSL bundle, so whatever the gateway reads works here. */
final class TlsOptions {
  private static final String BUNDLE = "load";

  @Option(
      names = "--cacert",
      paramLabel = "PEM",
      description = "Trust these certificates instead of the JDK's.")
  private @Nullable Path trusted;

  @Option(names = "--cert", paramLabel = "PEM", description = "A client certificate; needs --key.")
  private @Nullable Path certificate;

  @Option(
      names = "--key",
      paramLabel = "PEM",
      description = "The client certificate's key: PKCS #8, PKCS #1 or SEC 1.")
  private @Nullable Path key;

  @Option(
      names = "--key-password",
      paramLabel = "TEXT",
      description = "The password of an encrypted PKCS #8 key.")
  private @Nullable String password;

  /** Null for a URL without TLS. */
  @Nullable SslContext contextFor(URI url) throws IOException {
    require((certificate == null) == (key == null), "--cert and --key go together");
    require(password == null || key != null, "--key-password needs --key");
    if (!url.getScheme().equals("https")) {
      require(trusted == null && key == null, "--cacert, --cert and --key need an https URL");
      return null;
    }
    PemSslStore own =
        certificate == null || key == null
            ? null
            : PemSslStore.of(
                read("--cert", certificate, PemContent::getCertificates, "certificate"),
                read(
                    "--key",
                    key,
                    pem -> pem.getPrivateKey(password),
                    password == null
                        ? "private key that opens without --key-password"
                        : "private key that --key-password opens"));
    PemSslStore authorities =
        trusted == null
            ? null
            : PemSslStore.of(
                read("--cacert", trusted, PemContent::getCertificates, "certificate"), null);
    SslBundle bundle = SslBundle.of(new PemSslStoreBundle(own, authorities));
    return new TlsContexts(new DefaultSslBundleRegistry(BUNDLE, bundle)).forClient(BUNDLE, true);
  }

  private static <T extends @Nullable Object> T read(
      String option, Path file, Function<PemContent, T> part, String wanted) throws IOException {
    require(Files.isReadable(file) && !Files.isDirectory(file), option + ": cannot read " + file);
    try {
      return part.apply(PemContent.load(file));
    } catch (IllegalStateException | IllegalArgumentException unusable) {
      throw new IllegalArgumentException(
          option + ": " + file + " holds no PEM " + wanted, unusable);
    }
  }
}
