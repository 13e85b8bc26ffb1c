package dev.checkgate.bench.harness;

import java.util.List;

/**
 * One measured stretch of one run.
 *
 * @param step the rate, or under overload the validator's workers
 * @param answeredPerSecond 2xx answers however late: the subject's raw throughput
 * @param p50Ms of the 2xx answers, as is {@code p99Ms}; 0 if there were none
 * @param cpuMicros the subject's CPU time for each check offered
 * @param generatorLagged the load generator fell behind, so the machine was short of CPU
 * @param timeline on-time answers in each second
 */
record Sample(
    int step,
    double onTimePerSecond,
    double onTimePercent,
    double answeredPerSecond,
    double p50Ms,
    double p99Ms,
    double cpuMicros,
    double residentMib,
    long threads,
    double readySeconds,
    boolean generatorLagged,
    List<Long> timeline) {}
