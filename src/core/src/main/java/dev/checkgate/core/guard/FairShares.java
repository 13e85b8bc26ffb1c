package dev.checkgate.core.guard;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * What each caller of one class has had. Serving the one with the least {@link Account#used} first
 * gives max-min fair shares. Not thread-safe.
 *
 * <p>This is start-time fair queueing with an allowance for bursts. Nobody's use counts as less
 * than a floor, which trails the callers being served. So a caller who wants less than a share
 * stays at the floor and goes first, and nobody can save up more than the allowance.
 *
 * @param <A> the accounts, with whatever their user adds to them
 */
final class FairShares<A extends FairShares.Account> {
  /** How far the floor trails, in checks of the usual cost. */
  static final int ALLOWANCE = 30;

  /** A caller who is forgotten starts again at the floor. */
  static final int MOST_IDLE = 1024;

  /**
   * The floor rises at this share of the pace of an even share, so that a light caller pulls ahead
   * of a flood.
   */
  private static final double FLOOR_PACE = 0.8;

  /** One caller's use. */
  static class Account {
    final String caller;
    double used;
    int opened;

    Account(String caller) {
      this.caller = caller;
    }
  }

  private final Function<String, A> newAccount;
  private final Map<String, A> open = new HashMap<>();

  /** The longest idle comes first. */
  private final Map<String, A> idle = new LinkedHashMap<>();

  private double floor;

  FairShares(Function<String, A> newAccount) {
    this.newAccount = newAccount;
  }

  /** Each opening must be closed once. The user bounds how many are open. */
  A open(String caller) {
    A account = open.get(caller);
    if (account == null) {
      account = Objects.requireNonNullElseGet(idle.remove(caller), () -> newAccount.apply(caller));
      open.put(caller, account);
    }
    account.opened++;
    return account;
  }

  void close(A account) {
    if (--account.opened == 0) {
      open.remove(account.caller);
      idle.put(account.caller, account);
      if (idle.size() > MOST_IDLE) {
        idle.remove(idle.keySet().iterator().next());
      }
    }
  }

  void raiseToFloor(A account) {
    account.used = Math.max(account.used, floor);
  }

  /** Charges a caller for a check that is now served. */
  void charge(A account, double cost, double usualCost) {
    raiseToFloor(account);
    // If it stood still, ever new names would keep all others waiting.
    floor =
        Math.max(floor + FLOOR_PACE * cost / (size() + 1), account.used - ALLOWANCE * usualCost);
    account.used += cost;
  }

  /** How much of the allowance a caller has used, from 0 to 1, where each check costs 1. */
  double lead(String caller) {
    A account = open(caller);
    close(account);
    return Math.max(0, Math.min(1, (account.used - floor) / ALLOWANCE));
  }

  int size() {
    return open.size() + idle.size();
  }
}
