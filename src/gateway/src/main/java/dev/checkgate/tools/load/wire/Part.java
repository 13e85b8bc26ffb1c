package dev.checkgate.tools.load.wire;

import io.netty.handler.codec.http.HttpHeaders;
import java.math.BigDecimal;

/**
 * One part of a mix.
 *
 * @param label its name in reports, which holds no credential
 * @param headers these replace the request's headers of the same name
 */
public record Part(String label, BigDecimal weight, HttpHeaders headers) {}
