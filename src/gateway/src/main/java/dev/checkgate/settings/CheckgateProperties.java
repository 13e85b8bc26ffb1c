package dev.checkgate.settings;

import dev.checkgate.core.metrics.Ending;
import dev.checkgate.telemetry.StandardOutput;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code checkgate.*} settings that all routes share, and their defaults. {@link
 * RouteProperties} has the rest, and docs/settings.md explains them all.
 *
 * @param routes Further routes by name, each with its own path and validators.
 * @param uploadTimeout Time for a caller to send a whole body, and to take a whole answer.
 * @param warmUp The longest that the gateway warms up before /healthz says ok.
 * @param drain How long the gateway serves on after SIGTERM while /healthz says 503.
 * @param reloadOnUpdate Whether the settings are read again when a settings file changes.
 */
@ConfigurationProperties("checkgate")
public record CheckgateProperties(
    @DefaultValue Map<String, RouteProperties> routes,
    @DefaultValue("5s") Duration uploadTimeout,
    @DefaultValue DecisionLog decisionLog,
    @DefaultValue("10s") Duration warmUp,
    @DefaultValue("3s") Duration drain,
    @DefaultValue("false") boolean reloadOnUpdate) {

  /**
   * One JSON line for each check.
   *
   * @param path Regular file to append to, or /dev/stdout. The log is off when unset.
   * @param outcomes Outcomes to log.
   */
  public record DecisionLog(
      @DefaultValue("") String path,
      @DefaultValue({"answered", "refused", "degraded", "abandoned"}) Set<Ending> outcomes) {
    public DecisionLog {
      path = path.strip();
    }

    public boolean isFile() {
      return !path.isEmpty() && !path.equals(StandardOutput.PATH);
    }
  }

  /** The heap's share for bodies. The rest is for the collector, which needs room to be quick. */
  public static long bodyBudgetBytes() {
    return Runtime.getRuntime().maxMemory() / 4;
  }

  /** The heap's share for all caches. */
  static long cacheBudgetBytes() {
    return Runtime.getRuntime().maxMemory() / 5;
  }
}
