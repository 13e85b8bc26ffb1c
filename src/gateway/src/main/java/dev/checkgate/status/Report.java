package dev.checkgate.status;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.checkgate.core.metrics.Result;
import dev.checkgate.server.Readiness;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The JSON at /status, which docs/status-page.md describes.
 *
 * @param route the one that was asked for, or else the one doing worst; null if there is none
 * @param history that route's
 * @param incidents those of all routes
 */
record Report(
    Gateway gateway,
    List<Summary> routes,
    @Nullable Detail route,
    History.@Nullable Part history,
    List<RouteIncident> incidents) {

  record RouteIncident(String route, @JsonUnwrapped Incidents.Incident incident) {}

  /**
   * @param startedAt in seconds since 1970; every other time is an uptime, to be added to it
   */
  record Gateway(
      String name,
      Readiness.Phase phase,
      double startedAt,
      double uptime,
      double cpu,
      double bodyMemory,
      int connections,
      long unroutedPerSecond,
      boolean reloadRefused) {}

  /** The valid checks in a route's window. */
  record Checks(long count, long onTime, float perSecond) {
    static Checks of(Counts<Result> window, Predicate<Result> which) {
      Predicate<Result> valid = which.and(Result::isValid);
      return new Checks(
          window.sum(valid), window.sum(which.and(Result::isOnTime)), window.perSecond(valid));
    }
  }

  record Share(double share, float perSecond) {
    static <K> Share of(Counts<K> window, K key) {
      return new Share(
          (double) window.sum(key::equals) / window.total(), window.perSecond(key::equals));
    }
  }

  record Summary(String name, String serves, Verdict.Kind verdict, Checks checks) {}

  record Detail(
      String name,
      Verdict verdict,
      long windowSeconds,
      Checks checks,
      long invalid,
      float refusedPerSecond,
      int ceiling,
      List<Validator> validators,
      Map<String, Checks> priorities,
      Map<String, Share> answers,
      Map<String, Share> cache,
      List<HeaviestCallers.Row> callers,
      List<Incidents.Incident> incidents) {}
}
