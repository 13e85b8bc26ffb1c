package dev.checkgate.recipes;

import dev.checkgate.support.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes connections on to a loopback port, and counts them. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener = Wire.listen();
  private final List<Socket> callers = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Relay(int target) throws IOException {
    listener.setSoTimeout(0);
    threads.submit(
        () -> {
          // Until closing the listener makes accept throw.
          while (true) {
            Socket caller = listener.accept();
            callers.add(caller);
            var server = new Socket(InetAddress.getLoopbackAddress(), target);
            threads.submit(() -> copy(caller, server));
            threads.submit(() -> copy(server, caller));
          }
        });
  }

  private static long copy(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      return from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  int port() {
    return listener.getLocalPort();
  }

  int connections() {
    return callers.size();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket caller : callers) {
      caller.close();
    }
    threads.shutdown();
  }
}
