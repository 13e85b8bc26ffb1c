package dev.checkgate.settings;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.GenericConverter;

/**
 * Reads a time as Spring Boot does, and also with a fraction or with spaces, such as {@code 1.5s}.
 */
final class Durations implements GenericConverter {
  private static final Pattern FRACTION = Pattern.compile("(\\d+\\.\\d+)([a-zA-Z]*)");

  @Override
  public Set<ConvertiblePair> getConvertibleTypes() {
    return Set.of(new ConvertiblePair(String.class, Duration.class));
  }

  @Override
  public @Nullable Duration convert(
      @Nullable Object given, TypeDescriptor from, TypeDescriptor to) {
    String text = Numbers.plain(Objects.toString(given, ""));
    Matcher fraction = FRACTION.matcher(text);
    if (!fraction.matches()) {
      return text.isEmpty() ? null : DurationStyle.detectAndParse(text);
    }
    long unitNanos = DurationStyle.SIMPLE.parse("1" + fraction.group(2)).toNanos();
    return Duration.ofNanos(Math.round(Double.parseDouble(fraction.group(1)) * unitNanos));
  }
}
