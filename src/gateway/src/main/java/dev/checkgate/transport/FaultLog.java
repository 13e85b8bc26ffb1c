package dev.checkgate.transport;

import dev.checkgate.core.Cause;
import dev.checkgate.io.LogThrottle;
import io.netty.handler.ssl.NotSslRecordException;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Callers are not told why a connection failed, so the log is, now and then. */
final class FaultLog {
  private static final Logger log = LoggerFactory.getLogger(FaultLog.class);

  private final String validator;
  private final LogThrottle throttle = new LogThrottle();

  FaultLog(String validator) {
    this.validator = validator;
  }

  void notOpened(Cause cause, Throwable failure) {
    report(
        cause == Cause.DESCRIPTORS
            ? "cannot be called, because the gateway cannot open a socket"
            : "is unreachable",
        NestedExceptionUtils.getMostSpecificCause(failure).toString());
  }

  /** But for TLS, it names only the class: the message of a decoding error can quote the answer. */
  void broken(Throwable failure) {
    // With TLS 1.3, the verdict on our certificate comes after our side of the handshake.
    Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
    boolean tls = root instanceof SSLException && !(root instanceof NotSslRecordException);
    report("broke off an exchange", tls ? root.toString() : failure.getClass().getName());
  }

  private void report(String what, String cause) {
    if (throttle.isDue(System.nanoTime())) {
      log.warn("Validator {} {}: {}", validator, what, cause);
    }
  }
}
