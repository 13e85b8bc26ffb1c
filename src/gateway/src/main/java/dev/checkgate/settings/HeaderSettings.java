package dev.checkgate.settings;

import dev.checkgate.check.FixedHeaders;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/** Settings of the form {@code headers.NAME}. Their values may be credentials. */
final class HeaderSettings {
  static final Pattern NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

  /** A caller's may add as much again, and some servers drop a connection for 16 KB. */
  private static final int MOST_BYTES = 8000;

  private static final Pattern THE_GATEWAYS =
      Pattern.compile(
          "host|content-length|transfer-encoding|connection|keep-alive|proxy-connection|te|trailer"
              + "|upgrade|http2-settings|expect|x-timeout-ms|grpc-timeout"
              + "|x-envoy-expected-rq-timeout-ms|traceparent");

  private static final Pattern KEY =
      Pattern.compile(
          "(?is)((?:checkgate[._].*?(?:validator|backup)|management[._].*?otlp)[._]headers)(.*)");
  private static final Pattern LIST_ENTRY = Pattern.compile("\\[\\d+]");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^{}]*}");

  private HeaderSettings() {}

  static boolean isSection(String key) {
    return key.endsWith(".headers");
  }

  /**
   * Gives each name one spelling. Spring reads a variable's X_API_KEY as x.api.key, and lists the
   * source that takes precedence first.
   */
  static Map<String, String> tidy(Map<String, String> given) {
    Map<String, String> headers = new TreeMap<>(Comparator.comparing(FixedHeaders::canonical));
    given.forEach(
        (name, value) ->
            headers.putIfAbsent(name.toLowerCase(Locale.ROOT).replace('.', '-'), value.strip()));
    return headers;
  }

  /** The mistakes that binding hides, after which a caller's own header would pass. */
  static List<String> problemsAsWritten(ConfigurableEnvironment environment) {
    List<String> problems = new ArrayList<>();
    for (PropertySource<?> source : environment.getPropertySources()) {
      if (source instanceof EnumerablePropertySource<?> listed) {
        for (String key : listed.getPropertyNames()) {
          Matcher header = KEY.matcher(key);
          if (header.matches()) {
            String value = String.valueOf(source.getProperty(key));
            if (header.group(2).isEmpty() ? !value.isEmpty() : LIST_ENTRY.matcher(key).find()) {
              problems.add(
                  header.group(1) + " must have one 'NAME: value' for each header, and no list.");
            } else if (PLACEHOLDER
                .matcher(value)
                .results()
                .anyMatch(each -> environment.resolvePlaceholders(each.group()).isBlank())) {
              problems.add(key + " refers to a variable or a file that is empty.");
            }
          }
        }
      }
    }
    return problems.stream().distinct().toList();
  }

  /** One sentence for each mistake. None quotes a value. */
  static List<String> problems(String section, Map<String, String> headers) {
    List<String> problems = new ArrayList<>();
    int bytes = 0;
    for (var header : headers.entrySet()) {
      String problem = problem(header.getKey(), header.getValue());
      if (problem != null) {
        problems.add(section + "." + header.getKey() + " " + problem + ".");
      }
      bytes += header.getKey().length() + header.getValue().length();
    }
    if (bytes > MOST_BYTES) {
      problems.add(section + " are over " + MOST_BYTES + " bytes in all.");
    }
    return problems;
  }

  private static @Nullable String problem(String name, String value) {
    if (!NAME.matcher(name).matches()) {
      return "does not end in the name of a header";
    }
    if (THE_GATEWAYS.matcher(name).matches()) {
      return "is a header that the gateway sets itself";
    }
    // Taken for unset, it would let the caller's own through.
    if (value.isEmpty()) {
      return "is empty";
    }
    if (value.contains("${")) {
      return "refers to a variable or a file that is not there";
    }
    return value.matches("[\t -~]*+") ? null : "must be one line of ASCII";
  }
}
