package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.Tool.require;

import dev.checkgate.io.HostAndPort;
import dev.checkgate.tools.load.wire.Part;
import dev.checkgate.tools.load.wire.Target;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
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
      names = {"-c", "--connections"},
      paramLabel = "N",
      description =
          "The most to open. Default: 4 for HTTP/2; as needed, up to 10000, for HTTP/1.1.")
  private @Nullable Integer connections;

  @Option(
      names = "--cacert",
      paramLabel = "PEM",
      description = "Trust these certificates instead of the JDK's.")
  private @Nullable File trusted;

  @Option(names = "--cert", paramLabel = "PEM", description = "A client certificate; needs --key.")
  private @Nullable File certificate;

  @Option(
      names = "--key",
      paramLabel = "PEM",
      description = "The client certificate's PKCS #8 key.")
  private @Nullable File key;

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
    require((certificate == null) == (key == null), "--cert and --key go together");
    boolean secure = url.getScheme().equals("https");
    require(
        secure || (trusted == null && key == null), "--cacert, --cert and --key need an https URL");
    return new Target(
        url, request.to(url, mix), connections == null ? 0 : connections, secure ? tls() : null);
  }

  /** A warm generator, connected to the target. */
  Generator connect(Target target) throws IOException, InterruptedException {
    GeneratorWarmUp.run(target, warmUp);
    return new Generator(target);
  }

  private SslContext tls() throws IOException {
    var builder =
        SslContextBuilder.forClient()
            .endpointIdentificationAlgorithm("HTTPS")
            .keyManager(certificate, key)
            .applicationProtocolConfig(
                new ApplicationProtocolConfig(
                    Protocol.ALPN,
                    SelectorFailureBehavior.NO_ADVERTISE,
                    SelectedListenerFailureBehavior.ACCEPT,
                    "h2",
                    "http/1.1"));
    return (trusted == null ? builder : builder.trustManager(trusted)).build();
  }
}
