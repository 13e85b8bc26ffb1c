package dev.checkgate.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.checkgate.io.EventLoops;
import dev.checkgate.settings.EffectiveSettings;
import dev.checkgate.settings.Settings;
import dev.checkgate.settings.SettingsFailureAnalyzer;
import dev.checkgate.settings.SettingsSources;
import dev.checkgate.settings.StartupException;
import dev.checkgate.tls.TlsContexts;
import dev.checkgate.transport.ValidatorUrl;
import dev.checkgate.warmup.WarmUpRun;
import dev.checkgate.wiring.Routes;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.env.ConfigurableEnvironment;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Schedulers;

/** Reads the settings and certificates again and puts them in force, or says why not. */
public final class Reloader implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Reloader.class);
  private static final long POLL_MILLIS = 1000;
  private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(3);
  private static final int MOST_KEYS_LOGGED = 30;

  /** These shape the process, and not a route. The rest of Spring's own only locate the files. */
  private static final Pattern NEEDS_RESTART =
      Pattern.compile(
          "checkgate\\.(decision-log\\..*|reload-on-update)|(?!checkgate\\.|spring\\.(config|profiles)\\.).*");

  private final ConfigurableEnvironment atStart;
  private final TlsContexts tls;
  private final Routes routes;
  private final Counter applied;
  private final Counter refused;
  private final Disposable.Swap watching = Disposables.swap();
  private final UpdateWatch files;
  private final Set<ValidatorUrl.Scheme> warm;
  private EffectiveSettings inForce;

  Reloader(
      ConfigurableEnvironment atStart, TlsContexts tls, Routes routes, MeterRegistry registry) {
    this.atStart = atStart;
    this.tls = tls;
    this.routes = routes;
    this.warm = new HashSet<>(routes.settings().schemes());
    this.inForce = new EffectiveSettings(routes.settings(), atStart);
    this.applied = reloads("applied", registry);
    this.refused = reloads("refused", registry);
    Gauge.builder("checkgate.reload.refused", () -> routes.isReloadRefused() ? 1 : 0)
        .description("1 if the last reload was refused, so that the files are not what is in force")
        .register(registry);
    this.files =
        new UpdateWatch(
            SettingsSources.contentOfFiles(atStart),
            () -> SettingsSources.contentOfFiles(SettingsSources.reread(atStart)));
    if (routes.settings().properties().reloadOnUpdate()) {
      watching.update(
          Schedulers.boundedElastic()
              .schedulePeriodically(this::poll, POLL_MILLIS, POLL_MILLIS, MILLISECONDS));
    }
  }

  private static Counter reloads(String result, MeterRegistry registry) {
    return Counter.builder("checkgate.reloads")
        .description("Times that the settings were read again")
        .tag("result", result)
        .register(registry);
  }

  private synchronized void poll() {
    if (files.poll()) {
      reload();
    }
  }

  /** Blocks until it is done. Returns whether the settings that it read are now in force. */
  public synchronized boolean reload() {
    if (watching.isDisposed()) {
      return false;
    }
    try {
      List<String> changed = apply(reread());
      log.info("Reloaded the settings. Changed: {}", changed.isEmpty() ? "nothing" : some(changed));
      routes.setReloadRefused(false);
    } catch (RuntimeException failure) {
      FailureAnalysis mistake = new SettingsFailureAnalyzer().analyze(failure);
      log.error(
          "The settings were not reloaded, and the old ones stay in force. {}",
          mistake == null
              ? failure.toString()
              : String.valueOf(mistake.getDescription()).replace('\n', ' '));
      routes.setReloadRefused(true);
    }
    (routes.isReloadRefused() ? refused : applied).increment();
    return !routes.isReloadRefused();
  }

  private ConfigurableEnvironment reread() {
    try {
      ConfigurableEnvironment environment = SettingsSources.reread(atStart);
      files.noteRead(SettingsSources.contentOfFiles(environment));
      return environment;
    } catch (RuntimeException unreadable) {
      files.noteUnreadable(unreadable);
      throw unreadable;
    }
  }

  private List<String> apply(ConfigurableEnvironment environment) {
    Settings settings = Settings.read(environment, tls);
    var next = new EffectiveSettings(settings, environment);
    List<String> changed = next.keysThatDifferFrom(inForce);
    List<String> fixed = changed.stream().filter(NEEDS_RESTART.asMatchPredicate()).toList();
    if (!fixed.isEmpty()) {
      throw new StartupException("Changing " + some(fixed) + " needs a restart.");
    }
    Runnable renewCertificates = settings.tls().prepareRenewal(tls);
    warmNewProtocols(settings, environment);
    // Even if no key has changed, because a plug-in's jar may have.
    routes.replace(settings);
    renewCertificates.run();
    inForce = next;
    return changed;
  }

  /** Code that has never run would lose checks. The old settings serve on meanwhile. */
  private void warmNewProtocols(Settings settings, ConfigurableEnvironment environment) {
    Duration time = Collections.min(List.of(LONGEST_WARM_UP, settings.properties().warmUp()));
    if (!time.isZero() && warm.addAll(settings.schemes())) {
      try (var loop = new EventLoops("warm-up", 1)) {
        new WarmUpRun(settings, environment, loop).run(time, () -> false);
      }
    }
  }

  private static String some(List<String> keys) {
    int more = keys.size() - MOST_KEYS_LOGGED;
    return more <= 0
        ? String.join(", ", keys)
        : some(keys.subList(0, MOST_KEYS_LOGGED)) + " and " + more + " more";
  }

  @Override
  public synchronized void close() {
    watching.dispose();
  }
}
