package dev.checkgate.check;

import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * One check on its way to a validator.
 *
 * @param query the query string as the caller wrote it, still encoded
 * @param headers what a validator is to receive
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
