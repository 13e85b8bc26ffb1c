package dev.checkgate.route;

import dev.checkgate.check.Checker;
import java.util.function.Function;

/**
 * Builds nested stages from a list that reads from the outside in.
 *
 * @param <N> the type of stage that the list so far needs next
 */
record Chain<N>(Function<N, Checker> around) {

  static Chain<Checker> start() {
    return new Chain<>(Function.identity());
  }

  <M> Chain<M> then(Function<M, N> stage) {
    return new Chain<>(around.compose(stage));
  }

  Checker endingIn(N last) {
    return around.apply(last);
  }
}
