package dev.checkgate.settings;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The two environment variables that place and name a gateway or a simulator. */
public final class InstanceVariables {
  public static final String LISTEN_ADDR = "LISTEN_ADDR";
  public static final String BACKEND_NAME = "BACKEND_NAME";

  private static final Pattern ADDRESS = Pattern.compile("(\\[.+]|[^:]*):(\\d{1,5})");
  private static final Path LINUX_HOST_NAME = Path.of("/proc/sys/kernel/hostname");

  private InstanceVariables() {}

  /** Parses {@code host:port}, {@code [v6]:port} or {@code :port}, which is every interface. */
  public static InetSocketAddress address(String text) {
    Matcher parts = ADDRESS.matcher(text.strip());
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65535) {
      throw new IllegalArgumentException("'" + text + "' is not host:port or :port");
    }
    int port = Integer.parseInt(parts.group(2));
    String host = parts.group(1);
    var address = host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
    if (address.isUnresolved()) {
      throw new IllegalArgumentException("'" + text + "' names an unknown host");
    }
    return address;
  }

  /** The name given, or else the host's. */
  public static String backendName(@Nullable String given) {
    if (given != null && !given.isBlank()) {
      return given;
    }
    try {
      // Java's own way works only for a name that resolves.
      return Files.isReadable(LINUX_HOST_NAME)
          ? Files.readString(LINUX_HOST_NAME).strip()
          : InetAddress.getLocalHost().getHostName();
    } catch (IOException unknown) {
      return "localhost";
    }
  }
}
