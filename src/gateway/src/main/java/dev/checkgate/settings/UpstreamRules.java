package dev.checkgate.settings;

import static dev.checkgate.settings.Problems.text;

import dev.checkgate.route.ForwardedHeaders;
import dev.checkgate.transport.OutboundProxy;
import dev.checkgate.transport.ValidatorUrl;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the mistakes in the settings of a route's validators, or of its backup. */
record UpstreamRules(UpstreamSettings upstream, Problems problems) {
  void check() {
    checkUrls();
    checkHeaders();
    checkTimes();
  }

  private void checkUrls() {
    RouteProperties.Validator settings = upstream.properties();
    List<String> urls = settings.urls();
    Set<String> names = new HashSet<>();
    for (int i = 0; i < urls.size(); i++) {
      String entry = "entry " + (i + 1) + " ";
      try {
        require(
            names.add(ValidatorUrl.parse(urls.get(i)).name()),
            "urls",
            entry + "repeats an earlier one");
      } catch (IllegalArgumentException malformed) {
        require(false, "urls", entry + malformed.getMessage());
      }
    }
    if (urls.isEmpty()) {
      require(settings.headers().isEmpty(), "headers", "needs " + upstream.key("urls"));
      require(settings.proxy().isEmpty(), "proxy", "needs " + upstream.key("urls"));
    } else {
      UpstreamSettings first = upstream.route().validators();
      require(!first.properties().urls().isEmpty(), "urls", "needs " + first.key("urls"));
    }
    if (!settings.proxy().isEmpty()) {
      problems.parsing(upstream.local("proxy"), () -> OutboundProxy.parse(settings.proxy()));
    }
  }

  private void checkHeaders() {
    problems
        .found()
        .addAll(HeaderSettings.problems(upstream.key("headers"), upstream.properties().headers()));
    List<String> names = upstream.properties().forwardHeaders();
    require(
        names.equals(List.of(ForwardedHeaders.ANY))
            || names.stream()
                .allMatch(
                    name -> HeaderSettings.NAME.matcher(name).matches() && !name.contains("*")),
        "forward-headers",
        "must be a list of whole names such as Authorization,Cookie, or * alone");
    require(
        names.stream().noneMatch("host"::equalsIgnoreCase),
        "forward-headers",
        "has Host, which is always the validator's own. The caller's is in X-Forwarded-Host");
  }

  private void checkTimes() {
    RouteProperties.Validator settings = upstream.properties();
    problems.within(upstream.local("idle-timeout"), settings.idleTimeout(), Duration.ZERO);
    problems.within(
        upstream.local("max-pause"), settings.maxPause(), Duration.ZERO, Duration.ofDays(1));
    Duration timeout = settings.timeout();
    Duration sla = upstream.route().properties().sla();
    // Left unset, it follows the SLA.
    if (timeout != null) {
      problems.within(upstream.local("timeout"), timeout, Problems.MILLISECOND);
      require(
          timeout.compareTo(sla) <= 0,
          "timeout",
          "(" + text(timeout) + ") is above " + problems.key("sla") + " (" + text(sla) + ")");
    }
  }

  private void require(boolean holds, String key, String otherwise) {
    problems.require(holds, upstream.local(key), otherwise);
  }
}
