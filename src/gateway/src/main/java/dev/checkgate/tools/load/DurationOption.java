package dev.checkgate.tools.load;

import java.time.Duration;
import org.springframework.boot.convert.DurationStyle;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code 250ms}, {@code 10s} or {@code 5m}. The unit is required: a bare 10 is ambiguous. */
public final class DurationOption implements ITypeConverter<Duration> {
  @Override
  public Duration convert(String text) {
    if (!text.matches("\\d{1,6}(ms|s|m|h)")) {
      throw new TypeConversionException(
          "'" + text + "' is not a duration such as 250ms, 10s or 5m");
    }
    return DurationStyle.SIMPLE.parse(text);
  }
}
