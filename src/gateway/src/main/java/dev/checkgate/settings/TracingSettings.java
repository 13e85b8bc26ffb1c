package dev.checkgate.settings;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** Where spans go, under Spring Boot's names. */
public record TracingSettings(Otlp otlp, Sampling sampling) {
  public static final String OTLP = "management.opentelemetry.tracing.export.otlp";
  static final String SAMPLING = "management.tracing.sampling";

  /**
   * The collector.
   *
   * @param endpoint empty while tracing is off
   */
  public record Otlp(@DefaultValue("") String endpoint, @DefaultValue Map<String, String> headers) {
    public Otlp {
      endpoint = endpoint.strip();
      headers = HeaderSettings.tidy(headers);
    }

    /** Leaves out the credentials. */
    @Override
    public String toString() {
      return "Otlp" + headers.keySet();
    }
  }

  public record Sampling(@DefaultValue("0.1") double probability) {}

  static TracingSettings read(Binder binder) {
    return new TracingSettings(
        binder.bindOrCreate(OTLP, Otlp.class), binder.bindOrCreate(SAMPLING, Sampling.class));
  }

  public boolean isOn() {
    return !otlp.endpoint().isEmpty();
  }

  List<String> problems() {
    List<String> problems = HeaderSettings.problems(OTLP + ".headers", otlp.headers());
    if (isOn() && !isHttpUrl(otlp.endpoint())) {
      problems.add(
          OTLP
              + ".endpoint must be a URL such as http://collector:4318/v1/traces, with no user name.");
    }
    if (!(sampling.probability() >= 0 && sampling.probability() <= 1)) {
      problems.add(SAMPLING + ".probability must be from 0 to 1.");
    }
    return problems;
  }

  private static boolean isHttpUrl(String text) {
    try {
      var url = new URI(text);
      return text.matches("https?://.*") && url.getHost() != null && url.getUserInfo() == null;
    } catch (URISyntaxException malformed) {
      return false;
    }
  }
}
