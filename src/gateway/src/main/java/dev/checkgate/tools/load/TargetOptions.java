package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.Tool.require;

import dev.checkgate.io.HostAndPort;
import dev.checkgate.tools.load.wire.Part;
import dev.checkgate.tools.load.wire.Target;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Where {@code load} and {@code size} send checks, and how they connect. */
final class TargetOptions {
  @Parameters(
      paramLabel = "URL",
      description =
          "Where to send. http:// is HTTP/1.1, h2c:// is HTTP/2 with prior knowledge, https:// negotiates.")
  private URI url = URI.create("");

  @Mixin private RequestOptions request = new RequestOptions();

  @Option(
      names = "--expect",
      paramLabel = "STATUS",
      split = ",",
      description =
          "The statuses that count as an answer, such as 2xx,422. Default: 2xx, or OK with --grpc.")
  private List<String> expect = new ArrayList<>();

  @Option(
      names = {"-c", "--connections"},
      paramLabel = "N",
      description =
          "The most to open. Default: 4 for HTTP/2; as needed, up to 10000, for HTTP/1.1.")
  private @Nullable Integer connections;

  @Mixin private TlsOptions tls = new TlsOptions();

  @Option(
      names = "--warm-up",
      paramLabel = "TIME",
      converter = DurationOption.class,
      description = "How long the generator warms itself, without calling the target. Default: 3s.")
  private Duration warmUp = Duration.ofSeconds(3);

  private static boolean isWellFormed(URI url) {
    try {
      HostAndPort.of(url);
    } catch (IllegalArgumentException malformed) {
      return false;
    }
    return String.valueOf(url.getScheme()).matches("http|h2c|https");
  }

  /** Checks the options, and throws {@link IllegalArgumentException} with words for the user. */
  Target target(List<Part> mix) throws IOException {
    require(
        !String.valueOf(url.getRawAuthority()).contains("@"),
        "Give credentials with --header, not in the URL");
    require(
        isWellFormed(url), "The URL must look like http://host:port/path, with http, h2c or https");
    require(connections == null || connections > 0, "--connections must be at least 1");
    return new Target(
        url, request.to(url, mix), connections == null ? 0 : connections, tls.contextFor(url));
  }

  /** A warm generator, connected to the target. */
  Generator connect(Target target) throws IOException, InterruptedException {
    var expected = Expected.of(expect, target.request().grpc());
    GeneratorWarmUp.run(target, warmUp);
    return new Generator(target, expected);
  }
}
