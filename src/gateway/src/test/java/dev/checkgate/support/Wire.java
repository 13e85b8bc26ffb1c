package dev.checkgate.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.regex.Pattern;

/** One end of a socket, for the HTTP/1.1 that no well-behaved client or server would write. */
public final class Wire implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

  private final Socket socket;
  final DataInputStream in;

  private Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(socket.getInputStream());
  }

  public static Wire to(int port) throws IOException {
    return new Wire(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  public static ServerSocket listen() throws IOException {
    var listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    listener.setSoTimeout(30_000);
    return listener;
  }

  public static Wire accept(ServerSocket listener) throws IOException {
    return new Wire(listener.accept());
  }

  /** A loopback port that nothing listens on. */
  public static int freePort() throws IOException {
    try (var listener = listen()) {
      return listener.getLocalPort();
    }
  }

  /** Sends text, with each line feed as CR LF. */
  public Wire send(String text) throws IOException {
    return send(text.replace("\n", "\r\n").getBytes(ISO_8859_1));
  }

  public Wire send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  public Wire halfClose() throws IOException {
    socket.shutdownOutput();
    return this;
  }

  public String head() throws IOException {
    var head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) in.readUnsignedByte());
    }
    return head.toString();
  }

  /** Reads a head and the body that its Content-Length announces. */
  public String message() throws IOException {
    String head = head();
    var length = LENGTH.matcher(head);
    int count = length.find() ? Integer.parseInt(length.group(1)) : 0;
    return head + new String(in.readNBytes(count), ISO_8859_1);
  }

  public boolean hasInput() throws IOException {
    return in.available() > 0;
  }

  /** Reads until the other end closes, and returns what came. */
  public String untilClosed() throws IOException {
    return new String(in.readAllBytes(), ISO_8859_1);
  }

  /** Reads until the other end closes or resets the connection, and returns what came. */
  public String awaitEnd() throws IOException {
    var came = new ByteArrayOutputStream();
    try {
      in.transferTo(came);
    } catch (SocketException reset) {
      // As good as a close.
    }
    return came.toString(ISO_8859_1);
  }

  /** Ends the connection with a reset instead of an orderly close. */
  public void reset() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
