package dev.checkgate.core.limit;

/** A limit that learns nothing. */
public record FixedLimit(@Override int limit) implements Limit {}
