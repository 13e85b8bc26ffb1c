package dev.checkgate.limit;

/** A limit that learns nothing. */
public record FixedLimit(@Override int limit) implements Limit {

  @Override
  public void reached(double now) {}

  @Override
  public void record(Reading call) {}

  @Override
  public boolean isExhausted(double now) {
    return true;
  }

  @Override
  public void undoCutsSince(double failingSince) {}
}
