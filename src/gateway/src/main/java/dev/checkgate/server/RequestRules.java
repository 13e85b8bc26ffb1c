package dev.checkgate.server;

import dev.checkgate.check.Call;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.route.PathTraversal;
import dev.checkgate.route.Route;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.server.HttpServerRequest;

/** The reasons to refuse a request that has arrived whole, before any stage sees it. */
final class RequestRules {
  /** Servers commonly take 100, and the gateway adds a few. */
  private static final int MAX_HEADERS = 90;

  private static final Outcome.Refused TOO_MANY_HEADERS =
      new Outcome.Refused(Cause.BAD_HEADERS, "There are over " + MAX_HEADERS + " headers.");
  private static final Outcome.Refused BAD_DEADLINE =
      new Outcome.Refused(
          Cause.BAD_HEADERS,
          "X-Timeout-Ms and x-envoy-expected-rq-timeout-ms must be numbers of milliseconds.");

  private RequestRules() {}

  /**
   * Returns null if the request is a check for its route.
   *
   * @param callersLimit as {@link DeadlineHeaders#allowedNanos} gives it
   */
  static Outcome.@Nullable Refused refusal(
      HttpServerRequest request, Call call, Route route, long callersLimit) {
    if (PathTraversal.isIn(call.request().subpath())) {
      return Outcome.refusal(Cause.UNSAFE_PATH);
    }
    if (!route.methods().allow(request.method())) {
      return Outcome.refusal(Cause.WRONG_METHOD);
    }
    if (GrpcCalls.watchesHealth(call)) {
      return Outcome.refusal(Cause.STREAMING);
    }
    if (request.requestHeaders().size() > MAX_HEADERS) {
      return TOO_MANY_HEADERS;
    }
    return callersLimit < 0 ? BAD_DEADLINE : null;
  }
}
