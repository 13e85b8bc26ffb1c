package dev.checkgate.bench.harness;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subject's process, from healthy until closed. */
final class Running implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofSeconds(90);

  /** What the process has used so far. Memory and threads are 0 without Linux's /proc. */
  record Usage(long cpuMicros, double residentMib, long threads) {}

  private final Process process;
  private final int port;
  private final Path log;
  private double readySeconds;

  private Running(Process process, int port, Path log) {
    this.process = process;
    this.port = port;
    this.log = log;
  }

  static Running start(Subject subject, @Nullable Validator validator, Options options)
      throws IOException, InterruptedException {
    int port;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    Path log =
        Files.createDirectories(options.out().resolve("logs"))
            .resolve(subject + (validator == null ? "-blocking" : "") + ".log");
    ProcessBuilder command =
        subject.command(port, validator == null ? null : validator.address(), options.jvmOptions);
    var running =
        new Running(
            command.redirectErrorStream(true).redirectOutput(Redirect.to(log.toFile())).start(),
            port,
            log);
    try {
      running.awaitHealth();
      return running;
    } catch (IOException | InterruptedException e) {
      running.close();
      throw e;
    }
  }

  URI url(String path) {
    return URI.create("http://127.0.0.1:" + port + path);
  }

  double readySeconds() {
    return readySeconds;
  }

  Usage usage() {
    long cpu = process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1000;
    try {
      List<String> status =
          Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status"));
      return new Usage(cpu, field(status, "VmRSS:") / 1024.0, field(status, "Threads:"));
    } catch (IOException noProc) {
      return new Usage(cpu, 0, 0);
    }
  }

  /** Waits, for a bounded time, until the work left over from an overload is done. */
  void settle() throws IOException, InterruptedException {
    for (int tries = 0; tries < 30; tries++) {
      long before = usage().cpuMicros();
      Thread.sleep(100);
      if (healthy() && usage().cpuMicros() - before <= 20_000) {
        return;
      }
    }
  }

  void requireAlive() throws IOException {
    if (!process.isAlive()) {
      throw new IOException(
          "it exited with status " + process.exitValue() + "; see logs/" + log.getFileName());
    }
  }

  private void awaitHealth() throws IOException, InterruptedException {
    long began = System.nanoTime();
    while (!healthy()) {
      if (System.nanoTime() - began > START_LIMIT.toNanos()) {
        throw new IOException(
            "it was not healthy in "
                + START_LIMIT.toSeconds()
                + " s; see logs/"
                + log.getFileName());
      }
      Thread.sleep(50);
    }
    readySeconds = (System.nanoTime() - began) / 1e9;
  }

  private boolean healthy() throws IOException {
    requireAlive();
    var probe = (HttpURLConnection) url("/healthz").toURL().openConnection(Proxy.NO_PROXY);
    probe.setConnectTimeout(200);
    probe.setReadTimeout(200);
    try {
      return probe.getResponseCode() == 200;
    } catch (IOException notYet) {
      return false;
    } finally {
      probe.disconnect();
    }
  }

  private static long field(List<String> status, String name) {
    return status.stream()
        .filter(line -> line.startsWith(name))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
