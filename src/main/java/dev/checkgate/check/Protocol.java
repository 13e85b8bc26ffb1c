package dev.checkgate.check;

/** What differs between the application protocols that a caller and a validator may speak. */
public interface Protocol {

  /** What this answer says about whoever gave it. */
  Health classify(Response answer);

  /** The gateway's own refusal, in a form that the caller can read. */
  Response render(Outcome.Refused refusal);
}
