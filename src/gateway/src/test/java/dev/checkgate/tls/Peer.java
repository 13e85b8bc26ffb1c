package dev.checkgate.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.checkgate.support.Wire;
import io.netty.pkitesting.X509Bundle;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.function.Consumer;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** A caller or a validator on the JDK's TLS. It keeps its sessions when its certificate changes. */
final class Peer {
  private static final char[] PASSWORD = "none".toCharArray();

  private final KeyStore keys = KeyStore.getInstance("PKCS12");
  private final SSLContext context = SSLContext.getInstance("TLS");
  private final Consumer<SSLParameters> options;

  Peer(Authority trusted, Consumer<SSLParameters> options) throws Exception {
    this.options = options;
    keys.load(null, null);
    var keyManagers = KeyManagerFactory.getInstance("PKIX");
    keyManagers.init(keys, PASSWORD);
    context.init(
        keyManagers.getKeyManagers(),
        trusted.trustedBy(null).getManagers().getTrustManagers(),
        null);
  }

  Peer(Authority trusted, String protocol) throws Exception {
    this(trusted, options -> options.setProtocols(new String[] {protocol}));
  }

  Peer show(X509Bundle own) throws Exception {
    return show(own, own.getCertificatePath());
  }

  Peer show(X509Bundle own, Certificate[] chain) throws Exception {
    keys.setKeyEntry("own", own.getKeyPair().getPrivate(), PASSWORD, chain);
    return this;
  }

  /** Sends a check on a new connection, and returns the certificate of a gateway that answers. */
  Certificate call(int port) throws IOException {
    try (var socket =
        configured((SSLSocket) context.getSocketFactory().createSocket("localhost", port))) {
      socket
          .getOutputStream()
          .write(
              "POST /check HTTP/1.1\r\nHost: h\r\nContent-Length: 0\r\n\r\n".getBytes(ISO_8859_1));
      String status = lines(socket).readLine();
      if (status == null || !status.startsWith("HTTP/1.1 200")) {
        throw new IOException("The answer was " + status);
      }
      return socket.getSession().getPeerCertificates()[0];
    }
  }

  /** Answers one check on each connection, until the listener is closed. */
  ServerSocket serve() throws IOException {
    ServerSocket listener = Wire.listen();
    new Thread(
            () -> {
              while (!listener.isClosed()) {
                answer(listener);
              }
            })
        .start();
    return listener;
  }

  private void answer(ServerSocket listener) {
    try (var plain = listener.accept()) {
      var socket =
          configured((SSLSocket) context.getSocketFactory().createSocket(plain, null, true));
      if (lines(socket).lines().anyMatch(String::isEmpty)) {
        socket
            .getOutputStream()
            .write(
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
                    .getBytes(ISO_8859_1));
      }
    } catch (IOException | UncheckedIOException refused) {
      // The tests look at the gateway's side.
    }
  }

  private SSLSocket configured(SSLSocket socket) {
    SSLParameters parameters = socket.getSSLParameters();
    options.accept(parameters);
    socket.setSSLParameters(parameters);
    return socket;
  }

  private static BufferedReader lines(SSLSocket socket) throws IOException {
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
  }
}
