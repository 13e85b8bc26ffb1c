package dev.checkgate.spring;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;

/** An HTTP server that can stop in mid-answer, and sees whether the client then hangs up. */
final class RawServer implements AutoCloseable {
  private final ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final AtomicInteger open = new AtomicInteger();

  RawServer() throws IOException {
    new Thread(this::accept).start();
  }

  String url() {
    return "http://127.0.0.1:" + socket.getLocalPort();
  }

  int openConnections() {
    return open.get();
  }

  private void accept() {
    try {
      while (true) {
        Socket caller = socket.accept();
        open.incrementAndGet();
        new Thread(() -> answer(caller)).start();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  /** The path is a status, "hang", "head", "stall" or "cut". */
  private void answer(Socket caller) {
    try (caller) {
      var in = new BufferedReader(new InputStreamReader(caller.getInputStream(), US_ASCII));
      String path = in.readLine().split(" ", 3)[1].substring(1);
      while (!in.readLine().isEmpty()) {
        // The headers do not matter.
      }
      boolean whole = path.matches("\\d+");
      if (!path.equals("hang")) {
        String answer =
            "HTTP/1.1 %s X\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n"
                + (path.equals("head") ? "" : "body\n");
        caller
            .getOutputStream()
            .write(answer.formatted(whole ? path : "200", whole ? 5 : 100).getBytes(US_ASCII));
      }
      if (!whole && !path.equals("cut")) {
        in.transferTo(Writer.nullWriter());
      }
    } catch (IOException reset) {
      // That is one way to hang up.
    } finally {
      open.decrementAndGet();
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
