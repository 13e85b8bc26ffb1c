package dev.checkgate.server;

import dev.checkgate.check.Call;
import dev.checkgate.check.Cause;
import dev.checkgate.check.Outcome;
import dev.checkgate.route.PathTraversal;
import dev.checkgate.route.Route;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.server.HttpServerRequest;

/** The reasons to refuse a request that has arrived whole, before any stage sees it. */
final class RequestRules {
  /** Servers commonly take 100, and the gateway adds a few. */
  private static final int MAX_HEADERS = 90;

  private static final Outcome.Refused TOO_MANY_HEADERS =
      Cause.BAD_HEADERS.refusal("There are over " + MAX_HEADERS + " headers.");
  private static final Outcome.Refused BAD_DEADLINE =
      Cause.BAD_HEADERS.refusal(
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
      return Cause.UNSAFE_PATH.refusal();
    }
    if (!route.methods().allow(request.method())) {
      return Cause.WRONG_METHOD.refusal();
    }
    if (GrpcCalls.watchesHealth(call)) {
      return Cause.STREAMING.refusal();
    }
    if (request.requestHeaders().size() > MAX_HEADERS) {
      return TOO_MANY_HEADERS;
    }
    return callersLimit < 0 ? BAD_DEADLINE : null;
  }
}
