package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.Tool.require;

import dev.checkgate.protocol.Grpc;
import dev.checkgate.tools.load.wire.Body;
import dev.checkgate.tools.load.wire.Part;
import dev.checkgate.tools.load.wire.Request;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code load} and {@code size} send. */
final class RequestOptions {
  private static final int MAX_BODY_BYTES = 16 << 20;

  @Option(
      names = {"-X", "--method"},
      paramLabel = "METHOD",
      description = "The HTTP method. Default: POST.")
  private String method = "POST";

  @Option(
      names = "--body",
      paramLabel = "FILE",
      description =
          "The body of every check. Default: 8 KB of JSON for POST, PUT and PATCH; otherwise none.")
  private @Nullable File body;

  @Option(
      names = "--grpc",
      description =
          "Call the unary gRPC method in the URL's path. --body holds one serialized message.")
  private boolean grpc;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "'NAME: VALUE'",
      description = "A request header, or gRPC metadata. Repeatable.")
  private List<String> headers = new ArrayList<>();

  @Option(
      names = "--distinct",
      paramLabel = "N",
      description = "Send N different default bodies in turn, to try a cache. Default: all differ.")
  private @Nullable Integer distinct;

  /** Checks the options, and throws {@link IllegalArgumentException} with words for the user. */
  Request to(URI url, List<Part> mix) throws IOException {
    Request request = (grpc ? grpcCall(url) : httpRequest(mix)).with(mix);
    if (distinct == null) {
      return request;
    }
    require(distinct >= 1, "--distinct must be at least 1");
    Body standard = request.body();
    if (body != null || standard == null) {
      throw new IllegalArgumentException(
          "--distinct varies the default body. To vary other checks, give them headers with --mix");
    }
    return request.with(standard.repeatingAfter(distinct));
  }

  private Request httpRequest(List<Part> mix) throws IOException {
    require(
        method.matches("[A-Z][A-Z0-9_-]*"), "--method takes one HTTP method in capitals, like GET");
    require(!method.equals("CONNECT"), "--method cannot be CONNECT, which opens a tunnel");
    HttpHeaders parsed = parsedHeaders();
    // Every failed call would count as a 200.
    require(
        !Grpc.isNamedIn(parsed) && mix.stream().map(Part::headers).noneMatch(Grpc::isNamedIn),
        "A gRPC call needs --grpc, and a --body without the 5-byte frame");
    return Request.http(HttpMethod.valueOf(method), parsed, body == null ? null : read(body));
  }

  private Request grpcCall(URI url) throws IOException {
    require(method.equals("POST"), "gRPC is always POST; name the gRPC method in the URL's path");
    require(!url.getScheme().equals("http"), "--grpc needs HTTP/2: use an h2c:// or https:// URL");
    require(
        url.getRawPath().matches("/.+/[^/]+") && url.getRawQuery() == null,
        "With --grpc the URL must end in /package.Service/Method");
    if (body == null) {
      throw new IllegalArgumentException(
          "--grpc needs --body with one serialized message; an empty file is the empty message");
    }
    return Request.grpc(parsedHeaders(), read(body));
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

  private static byte[] read(File file) throws IOException {
    try (var in = new FileInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BODY_BYTES + 1);
      require(bytes.length <= MAX_BODY_BYTES, "--body may hold at most 16 MiB");
      return bytes;
    }
  }
}
