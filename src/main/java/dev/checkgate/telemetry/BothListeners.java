package dev.checkgate.telemetry;

import dev.checkgate.check.Call;
import dev.checkgate.check.CheckListener;
import dev.checkgate.check.Outcome;

/** Tells two listeners. */
public record BothListeners(CheckListener first, CheckListener second) implements CheckListener {
  @Override
  public void ended(Call call, Outcome outcome) {
    first.ended(call, outcome);
    second.ended(call, outcome);
  }

  @Override
  public void abandoned(Call call) {
    first.abandoned(call);
    second.abandoned(call);
  }
}
