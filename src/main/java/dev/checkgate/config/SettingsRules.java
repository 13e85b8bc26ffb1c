package dev.checkgate.config;

import dev.checkgate.check.Deadline;
import dev.checkgate.transport.ValidatorUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the settings that are out of range or contradict each other. */
final class SettingsRules {
  private static final Duration MILLISECOND = Duration.ofMillis(1);
  private static final Duration HOUR = Duration.ofHours(1);

  private final List<String> problems = new ArrayList<>();

  private SettingsRules() {}

  static List<String> problems(CheckgateProperties settings) {
    var rules = new SettingsRules();
    rules.checkSources(settings);
    rules.checkTimes(settings);
    rules.checkLimits(settings);
    rules.checkQuota(settings.rateLimit());
    rules.checkAnswers(settings);
    return rules.problems;
  }

  private void checkSources(CheckgateProperties settings) {
    List<String> urls = settings.validator().urls();
    require(
        !urls.isEmpty() || !settings.blocking().jars().isEmpty(),
        "validator.urls",
        "is not set. Name a validator, or a blocking check in checkgate.blocking.jars. To try"
            + " Checkgate without either, run 'demo'");
    Set<String> names = new HashSet<>();
    for (int i = 0; i < urls.size(); i++) {
      String entry = "entry " + (i + 1) + " ";
      try {
        boolean isNew = names.add(ValidatorUrl.parse(urls.get(i)).name());
        require(isNew, "validator.urls", entry + "repeats an earlier one");
      } catch (IllegalArgumentException malformed) {
        require(false, "validator.urls", entry + malformed.getMessage());
      }
    }
  }

  private void checkTimes(CheckgateProperties settings) {
    Duration sla = settings.sla();
    Duration timeout = settings.validator().timeout();
    Duration maxWait = settings.bulkhead().maxWait();
    within("sla", sla, Deadline.MARGIN.plus(MILLISECOND));

    within("validator.idle-timeout", settings.validator().idleTimeout(), Duration.ZERO);

    within("upload-timeout", settings.uploadTimeout(), MILLISECOND);
    within("warm-up", settings.warmUp(), Duration.ZERO);
    within("drain", settings.drain(), Duration.ZERO);
    String theSla = "checkgate.sla (" + text(sla) + ")";
    // Left unset, these two follow the SLA.
    if (timeout != null) {
      within("validator.timeout", timeout, MILLISECOND);
      require(
          timeout.compareTo(sla) <= 0,
          "validator.timeout",
          "(" + text(timeout) + ") is above " + theSla);
    }
    if (maxWait != null) {
      within("bulkhead.max-wait", maxWait, Duration.ZERO);
      require(
          maxWait.compareTo(sla) < 0,
          "bulkhead.max-wait",
          "(" + text(maxWait) + ") uses up " + theSla);
    }
  }

  private void checkLimits(CheckgateProperties settings) {
    within("bulkhead.max-concurrent", settings.bulkhead().maxConcurrent(), 1, 1_000_000);
    within("rate-limit.per-second", settings.rateLimit().perSecond(), 1, Integer.MAX_VALUE);
    Integer burst = settings.rateLimit().burst();
    if (burst != null) {
      within("rate-limit.burst", burst, 1, Integer.MAX_VALUE - 1);
    }
    Integer threads = settings.blocking().threads();
    if (threads != null) {
      within("blocking.threads", threads, 1, 1_000_000);
    }
    // Large bodies may use three quarters of the budget, and a check has a request and an answer.
    long largest = Math.min(1 << 30, CheckgateProperties.bodyBudgetBytes() * 3 / 8);
    long maxBody = settings.maxBody().toBytes();
    require(maxBody > 0, "max-body", "must be above zero");
    require(
        maxBody <= largest,
        "max-body",
        "is above the " + (largest >> 20) + "MB that this heap allows. Lower it or raise -Xmx");
  }

  private void checkQuota(CheckgateProperties.RateLimit limit) {
    Integer instances = limit.instances();
    if (instances == null) {
      require(
          !limit.isShared(),
          "rate-limit.instances",
          "is required with checkgate.rate-limit.redis-url. Set it to the fleet's size");
    } else {
      within("rate-limit.instances", instances, 1, 10_000);
      require(limit.isShared(), "rate-limit.instances", "needs checkgate.rate-limit.redis-url");
    }
  }

  private void checkAnswers(CheckgateProperties settings) {
    require(
        settings.path().matches("/[\\w\\-.~!$&'()+,;=:@/%]*")
            && !settings.path().equals("/healthz"),
        "path",
        "must be one plain path that starts with a slash, and not /healthz");
    require(
        !settings.decisionLog().outcomes().isEmpty(),
        "decision-log.outcomes",
        "is empty, so nothing would be logged");
    String body = settings.fallback().body();
    require(
        body == null || !body.contains("\uFFFD"),
        "fallback.body",
        "holds bytes that are not UTF-8. Save the file as UTF-8, or set a UTF-8 locale");
    Integer status = settings.fallback().status();
    if (status != null) {
      within("fallback.status", status, 200, 599);
      require(body != null, "fallback.status", "needs checkgate.fallback.body");
    } else {
      // An empty variable is how templates say "unset".
      require(
          body == null || body.isEmpty(),
          "fallback.status",
          "is required with checkgate.fallback.body. Proxies such as nginx read only the status, and take any 2xx as an approval");
    }
  }

  private void within(String key, Duration value, Duration least) {
    require(
        value.compareTo(least) >= 0 && value.compareTo(HOUR) <= 0,
        key,
        "must be from " + text(least) + " to 1h, not " + text(value));
  }

  private void within(String key, int value, int least, int most) {
    require(
        value >= least && value <= most,
        key,
        "must be from " + least + " to " + most + ", not " + value);
  }

  private void require(boolean holds, String key, String otherwise) {
    if (!holds) {
      problems.add("checkgate." + key + " " + otherwise + ".");
    }
  }

  private static String text(Duration duration) {
    return duration.toMillis() + "ms";
  }
}
