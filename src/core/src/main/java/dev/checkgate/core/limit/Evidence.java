package dev.checkgate.core.limit;

/** How sure it is that load is to blame. The surer, the longer a cut is kept. */
enum Evidence {
  /** Calls got better under less load, as they might have by chance, or an outage has ended. */
  WEAK,
  /** There was a surge or a backlog. */
  LIKELY,
  /** The limit has long been in use, and has found no room to grow. */
  PROOF
}
