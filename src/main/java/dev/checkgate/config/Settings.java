package dev.checkgate.config;

import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.ConfigurableEnvironment;

/** All that the operator has said, read and checked. The other beans are built from this one. */
public record Settings(CheckgateProperties properties, String name, Ports ports, Tls tls) {

  /**
   * Checks the bound properties and reads the rest.
   *
   * @throws StartupException with one line for each key that is wrong
   */
  static Settings of(
      CheckgateProperties properties, ConfigurableEnvironment environment, SslBundles bundles) {
    List<String> problems = new ArrayList<>(UnknownKeys.problems(environment));
    problems.addAll(SettingsRules.problems(properties));
    try {
      Ports ports = Ports.read(environment);
      if (problems.isEmpty()) {
        String name =
            InstanceVariables.backendName(environment.getProperty(InstanceVariables.BACKEND_NAME));
        return new Settings(
            properties, name, ports, Tls.of(ports.ssl(), properties.validator(), bundles));
      }
    } catch (StartupException malformed) {
      problems.add(String.valueOf(malformed.getMessage()));
    }
    throw new StartupException(String.join("\n", problems));
  }

  /** The URL that callers post to, given where they reach the traffic port. */
  public String checkUrl(String authority) {
    return (tls.callers() == null ? "http://" : "https://") + authority + properties.path();
  }
}
