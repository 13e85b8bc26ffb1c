package dev.checkgate.check;

import dev.checkgate.core.Health;

/** What differs between the application protocols that a caller and a validator may speak. */
public interface Protocol {

  /** What this answer says about whoever gave it. */
  Health classify(Response answer);

  /** The HTTP status that says the same as this answer. */
  int statusOf(Response answer);

  /** The gateway's own refusal, in a form that the caller can read. */
  Response render(Outcome.Refused refusal, Call call);

  /** A blocking check's plain HTTP answer, in a form that the caller can read. */
  Response translate(Response plain);

  /** Whether the caller can read a body that the gateway wrote: the fallback or an envelope. */
  boolean allowsRewriting();

  /** The length of a body that starts with these bytes, or -1 if they do not tell. */
  long announcedLength(byte[] start, int size);
}
