package dev.checkgate.tools.load;

import dev.checkgate.io.HostAndPort;
import dev.checkgate.tools.load.wire.Body;
import dev.checkgate.tools.load.wire.Target;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code load} and {@code size} send, and where. */
final class RequestOptions {
  private static final int MAX_BODY_BYTES = 16 << 20;

  @Parameters(
      paramLabel = "URL",
      description =
          "Where to POST. http:// is HTTP/1.1, h2c:// is HTTP/2 with prior knowledge, https:// negotiates.")
  private URI url = URI.create("");

  @Option(
      names = "--body",
      paramLabel = "FILE",
      description = "The body of every check. Default: 8 KB of JSON.")
  private @Nullable File body;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "'NAME: VALUE'",
      description = "A request header. Repeatable.")
  private List<String> headers = new ArrayList<>();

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
  Target target() throws IOException {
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
        url,
        parsedHeaders(),
        readBody(),
        connections == null ? 0 : connections,
        secure ? tls() : null);
  }

  /** A warm generator, connected to the target. */
  Generator connect(Target target) throws IOException, InterruptedException {
    GeneratorWarmUp.run(target, warmUp);
    return new Generator(target);
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  private HttpHeaders parsedHeaders() {
    HttpHeaders parsed = new DefaultHttpHeaders();
    for (String header : headers) {
      int colon = header.indexOf(':');
      require(colon > 0, "--header takes 'Name: value'");
      parsed.add(header.substring(0, colon), header.substring(colon + 1).strip());
    }
    return parsed;
  }

  private Body readBody() throws IOException {
    if (body == null) {
      return Body.standard();
    }
    try (var in = new FileInputStream(body)) {
      byte[] bytes = in.readNBytes(MAX_BODY_BYTES + 1);
      require(bytes.length <= MAX_BODY_BYTES, "--body may hold at most 16 MiB");
      return Body.of(bytes);
    }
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
