package dev.checkgate.check;

import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * One check on its way to a validator.
 *
 * @param query the query string as the caller wrote it, still encoded
 * @param headers what a validator is to receive, in Netty's type so that no hop converts them
 * @param memory the account that this call's body and its answer are charged to
 */
public record Call(
    String requestId,
    @Nullable String query,
    HttpHeaders headers,
    byte[] body,
    Deadline deadline,
    BodyBudget.Account memory,
    Trace trace) {}
