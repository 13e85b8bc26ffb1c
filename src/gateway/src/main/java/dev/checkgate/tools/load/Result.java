package dev.checkgate.tools.load;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What a run measured; the JSON report is this record in snake case. Latency counts from when a
 * check was due, and the top-level figures cover every check, however it ended.
 *
 * @param expect the statuses that count as an answer
 * @param answersPerSecond on time or late, over the time that they took to arrive
 * @param success latency of the answers alone, which fast refusals cannot flatter
 */
public record Result(
    String url,
    String method,
    boolean grpc,
    String protocol,
    String startedAt,
    int rate,
    String arrivals,
    double durationS,
    double slaMs,
    String expect,
    long sent,
    long onTime,
    double onTimePercent,
    double answersPerSecond,
    double meanMs,
    double p50Ms,
    double p90Ms,
    double p99Ms,
    double p999Ms,
    double maxMs,
    Group success,
    Map<String, Group> outcomes,
    Map<String, Group> backends,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<PartResult> mix,
    Sender generator,
    List<Percentile> percentiles,
    List<Percentile> successPercentiles,
    List<Slice> timeline) {

  /** The outcome of most checks that were not on time, or an empty string. */
  String commonestMiss() {
    return outcomes.keySet().stream().filter(Outcomes::isMiss).findFirst().orElse("");
  }

  boolean lackedConnections() {
    return generator.waitedForConnection() > sent / 100;
  }

  /** Some of the checks, and their latency. */
  public record Group(long count, double meanMs, double p50Ms, double p99Ms) {}

  /**
   * The checks of one part of a mix.
   *
   * @param onTimePercent null if the run was too short to give the part a check
   */
  public record PartResult(
      String label,
      BigDecimal weight,
      long sent,
      long onTime,
      @Nullable Double onTimePercent,
      Group success,
      Map<String, Group> outcomes) {}

  /**
   * How well the generator did its own part.
   *
   * @param lagP99Ms how late it noticed that checks were due
   * @param waitedForConnection checks that stood waiting for a connection or a stream
   * @param noSocket checks for which it could not open a socket
   */
  public record Sender(
      @JsonIgnore boolean lagged,
      double lagP99Ms,
      double lagMaxMs,
      long waitedForConnection,
      long noSocket) {
    @JsonProperty
    public boolean bottleneck() {
      return lagged || noSocket > 0;
    }
  }

  public record Percentile(double percentile, double ms) {}

  /**
   * The checks that were due in one stretch of the run.
   *
   * @param completed answers that arrived in the stretch, whenever they were due
   */
  public record Slice(
      int startS,
      double seconds,
      long sent,
      long onTime,
      long late,
      long refused,
      long failed,
      long completed,
      Group success,
      @JsonIgnore Histogram successMicros) {

    /** The latency of the answers in several slices together. */
    public static Group success(List<Slice> slices) {
      var sum = new Histogram(3);
      slices.forEach(slice -> sum.add(slice.successMicros()));
      return Tally.group(sum);
    }
  }
}
