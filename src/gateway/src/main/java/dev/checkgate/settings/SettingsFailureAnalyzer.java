package dev.checkgate.settings;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.boot.context.config.ConfigDataException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.util.PlaceholderResolutionException;
import org.springframework.util.StringUtils;

/**
 * Reports a mistake in the settings in a few lines, with no stack trace and no value that may be a
 * secret. Any other failure is left to Spring Boot.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class SettingsFailureAnalyzer implements FailureAnalyzer {

  @Override
  public @Nullable FailureAnalysis analyze(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String description = describe(cause);
      if (description != null) {
        return new FailureAnalysis(
            description, "Correct the settings. docs/settings.md lists them.", cause);
      }
    }
    return null;
  }

  private static @Nullable String describe(Throwable failure) {
    if (failure instanceof StartupException || failure instanceof ConfigDataException) {
      return failure.getMessage();
    }
    if (failure instanceof BeanCreationException creation
        && "sslBundleRegistry".equals(creation.getBeanName())) {
      return "spring.ssl.bundle: "
          + NestedExceptionUtils.getMostSpecificCause(failure).getMessage();
    }
    return failure instanceof BindException unreadable ? describeValue(unreadable) : null;
  }

  private static String describeValue(BindException unreadable) {
    // Its message quotes the value.
    if (NestedExceptionUtils.getMostSpecificCause(unreadable)
        instanceof PlaceholderResolutionException) {
      return unreadable.getName() + " has a placeholder that refers to itself.";
    }
    Class<?> type = unreadable.getTarget().getType().toClass();
    String wanted =
        switch (StringUtils.uncapitalize(type.getSimpleName())) {
          case "duration" -> "a time such as 250ms or 1.5s";
          case "dataSize" -> "a size such as 64KB or 1MB";
          case "int", "integer" -> "a whole number";
          case "double", "bigDecimal" -> "a number such as 0.1";
          case "boolean" -> "true or false";
          case "responseMode" -> "passthrough or envelope";
          case "clientAuth" -> "none, want or need";
          case "set", "ending" -> "some of answered, refused, degraded and abandoned";
          default -> "";
        };
    var given = unreadable.getProperty();
    return wanted.isEmpty() || given == null
        ? unreadable.getName()
            + ": "
            + NestedExceptionUtils.getMostSpecificCause(unreadable).getMessage()
        : unreadable.getName() + " must be " + wanted + ", not '" + given.getValue() + "'.";
  }
}
