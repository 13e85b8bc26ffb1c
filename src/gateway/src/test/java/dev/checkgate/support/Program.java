package dev.checkgate.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** Another program, run for a test. What it printed goes into the message of any failure. */
public final class Program implements AutoCloseable {
  private static final Set<Integer> PORTS = ConcurrentHashMap.newKeySet();

  private final Path output = Files.createTempFile("checkgate-program", ".log");
  private final Process process;

  public Program(List<String> command, Map<String, String> variables) throws IOException {
    var builder = new ProcessBuilder(command);
    builder.environment().putAll(variables);
    process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
  }

  /** Runs a command to its end, asserts that it succeeded, and returns what it printed. */
  public static String run(String... command) throws IOException, InterruptedException {
    try (var program = new Program(List.of(command), Map.of())) {
      assertThat(program.process.waitFor(60, SECONDS)).as(program.output()).isTrue();
      assertThat(program.process.exitValue()).as(program.output()).isZero();
      return program.output();
    }
  }

  /** A loopback port that is free now, and that no earlier call returned. */
  public static int freePort() throws IOException {
    while (true) {
      try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        if (PORTS.add(socket.getLocalPort())) {
          return socket.getLocalPort();
        }
      }
    }
  }

  /** Waits for a condition, which may throw while the program starts. */
  public Program awaitThat(Callable<Boolean> condition) throws IOException {
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(100))
          .ignoreExceptions()
          .failFast(() -> !process.isAlive())
          .until(condition);
      return this;
    } catch (RuntimeException failure) {
      throw new AssertionError(output(), failure);
    }
  }

  /** Waits for the end, for as long as the test may take. */
  public int exitCode() throws InterruptedException {
    return process.waitFor();
  }

  public String output() throws IOException {
    return Files.readString(output);
  }

  /** Sends a signal such as {@code STOP}. */
  public void signal(String name) throws IOException, InterruptedException {
    run("sh", "-c", "kill -" + name + " " + process.pid());
  }

  /** Sends SIGTERM and waits for the end. */
  public void terminate() throws IOException, InterruptedException {
    process.destroy();
    assertThat(process.waitFor(60, SECONDS)).as(output()).isTrue();
  }

  @Override
  public void close() throws IOException {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    Files.deleteIfExists(output);
  }
}
