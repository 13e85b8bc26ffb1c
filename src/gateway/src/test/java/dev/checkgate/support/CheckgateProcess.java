package dev.checkgate.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command line in a JVM of its own, without the tests' classes and database driver. */
public final class CheckgateProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  public CheckgateProcess(Map<String, String> environment, String... arguments) throws IOException {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.contains("test-classes") && !entry.contains("h2database"))
            .collect(Collectors.joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        new ArrayList<>(
            List.of(
                java,
                "-XX:TieredStopAtLevel=1",
                "-Xmx256m",
                "-cp",
                classPath,
                "dev.checkgate.Checkgate"));
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "LISTEN_ADDR", "127.0.0.1:0",
                "MANAGEMENT_SERVER_PORT", "0",
                "CHECKGATE_SLA", "61s",
                "CHECKGATE_VALIDATOR_TIMEOUT", "60s",
                "CHECKGATE_WARM_UP", "0s"));
    builder.environment().putAll(environment);
    process = builder.start();
    output = process.inputReader(UTF_8);
    // A test's own timeout cannot interrupt a read of the output.
    CompletableFuture.delayedExecutor(2, TimeUnit.MINUTES).execute(process::destroyForcibly);
  }

  /** Reads output up to the first match, and returns the pattern's first group. */
  public String await(String regex) throws IOException {
    var seen = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      Matcher match = Pattern.compile(regex).matcher(line);
      if (match.find()) {
        return match.group(1);
      }
      seen.append(line).append('\n');
    }
    throw new AssertionError("It ended without " + regex + ":\n" + seen);
  }

  public String restOfOutput() {
    return output.lines().collect(Collectors.joining("\n"));
  }

  /** Sends SIGTERM and leaves the output open. */
  public void terminate() {
    process.toHandle().destroy();
  }

  /** Skips the test if the signal is ignored, as it is for every process under nohup. */
  public void hangUp() throws IOException, InterruptedException {
    assumeTrue(new ProcessBuilder("sh", "-c", "kill -HUP $$").start().waitFor() != 0);
    new ProcessBuilder("sh", "-c", "kill -HUP " + process.pid()).start().waitFor();
  }

  public int exitCode() throws InterruptedException {
    return process.waitFor();
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
