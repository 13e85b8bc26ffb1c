package dev.checkgate.tools.load;

import dev.checkgate.tools.load.wire.Target;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** What the two commands share: findings on standard output, progress and errors on the other. */
abstract class Tool implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin TargetOptions targetOptions = new TargetOptions();

  @Option(names = "--json", paramLabel = "FILE", description = "Write the figures as JSON.")
  private @Nullable File json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Write a self-contained report with charts.")
  private @Nullable File html;

  @Option(
      names = {"-q", "--quiet"},
      description = "Show no progress.")
  private boolean quiet;

  private final ShutdownHold shutdown = new ShutdownHold();

  abstract int run() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    try {
      requireWritable(json);
      requireWritable(html);
      return run();
    } catch (IOException | IllegalArgumentException e) {
      spec.commandLine().getErr().println(e.getMessage());
      return ExitCode.USAGE;
    } finally {
      out().flush();
      shutdown.release();
    }
  }

  /** A warm generator, which Ctrl-C or SIGTERM interrupts. */
  Generator connect(Target target) throws IOException, InterruptedException {
    progress("Warming up the generator; the target gets no checks yet.");
    Generator generator = targetOptions.connect(target);
    shutdown.begin(
        () -> {
          generator.interrupt();
          progress("Interrupted. Waiting for the open checks, then reporting.");
        });
    return generator;
  }

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  void progress(String line) {
    if (!quiet) {
      spec.commandLine().getErr().println(line);
    }
  }

  void writeReports(Object figures, Supplier<String> page) throws IOException {
    if (json != null) {
      JsonMapper mapper =
          JsonMapper.builder()
              .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
              .enable(SerializationFeature.INDENT_OUTPUT)
              .build();
      Files.writeString(json.toPath(), mapper.writeValueAsString(figures) + "\n");
    }
    if (html != null) {
      Files.writeString(html.toPath(), page.get());
    }
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  /** Asked before the run, so that a mistyped path does not cost its figures. */
  private static void requireWritable(@Nullable File file) {
    if (file != null) {
      File folder = file.getAbsoluteFile().getParentFile();
      boolean writable =
          file.exists()
              ? !file.isDirectory() && file.canWrite()
              : folder.isDirectory() && folder.canWrite();
      require(writable, "Cannot write " + file);
    }
  }
}
