package dev.checkgate.lifecycle;

import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.annotation.Order;

/**
 * Spring Boot sets up logging from the usual {@code logging.*} keys. This then puts a queue in
 * front of every appender, so that a blocked output or disk costs log lines and never a check. Boot
 * has no key for that, and a logback-spring.xml would leave out the appenders of an operator's own
 * {@code logging.config}.
 */
@Order(LoggingApplicationListener.DEFAULT_ORDER + 1)
public final class Logs implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {
  private static final int QUEUE_LINES = 1024;

  private static final Map<String, String> QUIET =
      Map.of(
          // These warn of each failed exchange or rude caller, which Checkgate reports itself.
          "reactor.netty",
          "ERROR",
          "reactor.netty.transport.ServerTransport",
          "OFF",
          "io.netty",
          "ERROR",
          // The same for Redis, whose client would also trace the password.
          "io.lettuce",
          "OFF",

          // A failure to start is reported once, by its analyzer.
          AnnotationConfigApplicationContext.class.getName(),
          "ERROR",
          "org.springframework.boot.autoconfigure.logging",
          "WARN");

  /** Settings that the operator's own take precedence over. */
  public static Map<String, Object> defaults() {
    Map<String, Object> settings = new HashMap<>();
    QUIET.forEach((name, level) -> settings.put("logging.level." + name, level));
    settings.put(
        "logging.pattern.console",
        "%d{\"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\"} %-5level %logger{0}: %msg%n");
    return settings;
  }

  /** For the commands that run without Spring. */
  public static void quietLibraries() {
    QUIET.forEach((name, level) -> logback().getLogger(name).setLevel(Level.toLevel(level)));
  }

  @Override
  public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
    for (Logger logger : logback().getLoggerList()) {
      List<Appender<ILoggingEvent>> appenders = new ArrayList<>();
      logger.iteratorForAppenders().forEachRemaining(appenders::add);
      for (Appender<ILoggingEvent> appender : appenders) {
        logger.addAppender(queueFor(appender));
        logger.detachAppender(appender);
      }
    }
  }

  private static AsyncAppender queueFor(Appender<ILoggingEvent> appender) {
    var queue = new AsyncAppender();
    queue.setContext(logback());
    queue.setName("async-" + appender.getName());
    queue.setQueueSize(QUEUE_LINES);
    queue.setNeverBlock(true);
    queue.addAppender(appender);
    queue.start();
    return queue;
  }

  private static LoggerContext logback() {
    return (LoggerContext) LoggerFactory.getILoggerFactory();
  }
}
