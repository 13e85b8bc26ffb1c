package dev.checkgate.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.cache.AnswerCache;
import dev.checkgate.check.Attempt;
import dev.checkgate.check.Call;
import dev.checkgate.check.Checker;
import dev.checkgate.check.FixedHeaders;
import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.check.Request;
import dev.checkgate.check.Response;
import dev.checkgate.check.Transport;
import dev.checkgate.core.Cause;
import dev.checkgate.core.Deadline;
import dev.checkgate.core.Standing;
import dev.checkgate.core.guard.Permits;
import dev.checkgate.core.guard.Precedence;
import dev.checkgate.core.guard.RateLimit;
import dev.checkgate.core.guard.TokenBucket;
import dev.checkgate.core.limit.Limit;
import dev.checkgate.group.Group;
import dev.checkgate.group.Member;
import dev.checkgate.protocol.PlainHttp;
import dev.checkgate.route.ForwardedHeaders;
import dev.checkgate.route.Stages;
import dev.checkgate.route.Upstream;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.ReadOnlyHttpHeaders;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import reactor.core.scheduler.Scheduler;

/** Calls with the default SLA and timeout, and outcomes for them. */
public final class Calls {
  public static final Duration SLA = Duration.ofMillis(300);
  public static final Duration TIMEOUT = Duration.ofMillis(250);
  public static final Outcome.Answered OK = status(200);

  private static final ReadOnlyHttpHeaders HEADERS =
      new ReadOnlyHttpHeaders(true, "X-Account", "a-1");

  private Calls() {}

  /** A call that starts now. */
  public static Call call(Scheduler loop) {
    return call(loop, "", SLA.toMillis());
  }

  public static Call call(Scheduler loop, String body, long callersMillis) {
    return call("id", body, Deadline.start(loop, SLA, TIMEOUT).atMost(callersMillis * 1_000_000));
  }

  public static Call call(String id, String body, Deadline deadline) {
    var request =
        new Request(
            id,
            HttpMethod.POST,
            "/check",
            "",
            null,
            HEADERS,
            FixedHeaders.NONE,
            body.getBytes(UTF_8));
    return new Call(
        "default",
        request,
        Standing.ORDINARY,
        PlainHttp.INSTANCE,
        deadline,
        new MemoryBudget(1 << 20).open());
  }

  public static Call from(Standing standing, Call call) {
    return new Call(
        call.route(), call.request(), standing, call.protocol(), call.deadline(), call.memory());
  }

  public static Attempt attempt(Call call) {
    return new Attempt(call, call.deadline().now(), false, 0);
  }

  public static Outcome.Answered status(int status) {
    return answer(status, "");
  }

  /** A validator's answer. */
  public static Outcome.Answered answer(int status, String body) {
    var headers = new DefaultHttpHeaders().add("etag", "e").add("x-score", "1");
    var response = new Response(status, headers, body.getBytes(UTF_8));
    return new Outcome.Answered(
        response, PlainHttp.INSTANCE.classify(response), Outcome.Source.VALIDATOR);
  }

  /** The cause of a check that must by now have been refused. */
  public static Cause causeOf(CompletableFuture<Outcome> outcome) {
    assertThat(outcome).isDone();
    return ((Outcome.Refused) outcome.join()).cause();
  }

  /** A group under this limit, with one member for each transport. */
  public static Group group(Limit limit, Transport... transports) {
    var group = new Group(new Group.Shared(new Permits("default", limit, TIMEOUT)));
    group.setMembers(Stream.of(transports).map(each -> new Member("model", "", each)).toList());
    return group;
  }

  /** The real list of stages, with no fallback, envelope or blocking check, and no rate limit. */
  public static Checker stages(Group group, boolean idempotent) {
    return stages(
        group,
        Duration.ofMillis(50),
        idempotent ? Upstream.Repeats.RESEND : Upstream.Repeats.NEVER);
  }

  public static Checker stages(Group group, Duration maxWait, Upstream.Repeats repeats) {
    return stages(group, maxWait, repeats, null);
  }

  public static Checker stages(
      Group group, Duration maxWait, Upstream.Repeats repeats, AnswerCache cache) {
    var unlimited = new TokenBucket(Integer.MAX_VALUE, 0);
    return new Stages(
            null,
            loop -> 0,
            new RateLimit(unlimited, new Precedence(false, false)),
            null,
            null,
            cache,
            new Upstream(group, maxWait, ForwardedHeaders.ALL, repeats, UnaryOperator.identity()),
            null)
        .assemble();
  }
}
