package dev.checkgate.status;

/**
 * When a sample is taken, on a clock that never steps.
 *
 * @param uptime the seconds since sampling began
 * @param seconds the time since the sample before
 */
record Tick(double uptime, double seconds) {}
