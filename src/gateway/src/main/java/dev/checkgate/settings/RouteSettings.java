package dev.checkgate.settings;

import dev.checkgate.route.Methods;
import dev.checkgate.route.RoutePath;
import dev.checkgate.transport.ValidatorUrl;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * One route's settings, with what it inherits filled in.
 *
 * @param prefix the start of its keys, such as {@code checkgate.routes.policy}
 * @param inherited the keys whose values are the top level's
 */
public record RouteSettings(
    String name, String prefix, RouteProperties properties, Set<String> inherited) {
  static final String DEFAULT = "default";
  static final String TOP_LEVEL = "checkgate";

  static RouteSettings topLevel(RouteProperties properties) {
    return new RouteSettings(DEFAULT, TOP_LEVEL, properties, Set.of());
  }

  public String key(String rest) {
    return prefix + "." + rest;
  }

  public boolean isDefault() {
    return name.equals(DEFAULT);
  }

  public List<Path> jars() {
    return properties.blocking().jars().stream().map(Path::of).toList();
  }

  public StartupException unusableJars(IllegalArgumentException cause) {
    return new StartupException(key("blocking.jars: ") + cause.getMessage() + ".");
  }

  public UpstreamSettings validators() {
    return new UpstreamSettings(this, false);
  }

  /** It has no URLs if the route has no backup. */
  public UpstreamSettings backup() {
    return new UpstreamSettings(this, true);
  }

  public List<UpstreamSettings> upstreams() {
    return List.of(validators(), backup());
  }

  // These three are valid once SettingsRules has passed them.

  public RoutePath path() {
    return RoutePath.parse(properties.path());
  }

  public Methods methods() {
    return Methods.parse(properties.methods());
  }

  public List<ValidatorUrl> urls() {
    return upstreams().stream().flatMap(upstream -> upstream.urls().stream()).toList();
  }
}
