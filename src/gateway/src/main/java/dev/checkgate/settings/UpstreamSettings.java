package dev.checkgate.settings;

import dev.checkgate.route.ForwardedHeaders;
import dev.checkgate.transport.OutboundProxy;
import dev.checkgate.transport.ValidatorUrl;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a route's validators, or of its backup. The backup has their times unless it sets
 * its own.
 */
public record UpstreamSettings(RouteSettings route, boolean isBackup) {
  public RouteProperties.Validator properties() {
    return isBackup ? route.properties().backup() : route.properties().validator();
  }

  /** One of its keys, as it stands within a route. */
  public String local(String rest) {
    return (isBackup ? "backup." : "validator.") + rest;
  }

  public String key(String rest) {
    return route.key(local(rest));
  }

  public boolean forwardsAll() {
    return properties().forwardHeaders().contains(ForwardedHeaders.ANY);
  }

  public Duration timeout() {
    return Objects.requireNonNullElse(properties().timeout(), route.properties().timeout());
  }

  public @Nullable Duration idleTimeout() {
    Duration own = properties().idleTimeout();
    return own != null ? own : route.properties().validator().idleTimeout();
  }

  /** Valid once SettingsRules has passed them. */
  public List<ValidatorUrl> urls() {
    String proxy = properties().proxy();
    return properties().urls().stream()
        .map(
            url ->
                ValidatorUrl.parse(url)
                    .through(proxy.isEmpty() ? null : OutboundProxy.parse(proxy)))
        .toList();
  }
}
