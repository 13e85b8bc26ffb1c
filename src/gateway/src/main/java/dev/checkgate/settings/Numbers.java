package dev.checkgate.settings;

import java.math.BigDecimal;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.GenericConverter;
import org.springframework.util.NumberUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Reads numbers also in YAML's spellings, such as {@code 10_000}, since they arrive as text. */
final class Numbers implements GenericConverter {
  private static final Pattern HEX = Pattern.compile("0x\\p{XDigit}+");

  /** Not {@code 10.000}, which to many is ten thousand. */
  private static final Pattern FLOAT = Pattern.compile("\\d+(\\.0{1,2}|(\\.\\d+)?[eE]\\+?\\d\\d?)");

  @Override
  public Set<ConvertiblePair> getConvertibleTypes() {
    return Set.of(
        new ConvertiblePair(String.class, Integer.class),
        new ConvertiblePair(String.class, Double.class),
        new ConvertiblePair(String.class, BigDecimal.class),
        new ConvertiblePair(String.class, DataSize.class));
  }

  @Override
  public @Nullable Object convert(@Nullable Object given, TypeDescriptor from, TypeDescriptor to) {
    String text = plain(Objects.toString(given, ""));
    if (text.isEmpty()) {
      return null;
    }
    Class<?> type = to.getObjectType();
    return type == DataSize.class
        ? DataSize.parse(text)
        : NumberUtils.parseNumber(text, type.asSubclass(Number.class));
  }

  /** Without spaces and underscores, and a whole number in decimal digits. */
  static String plain(String given) {
    String text = StringUtils.trimAllWhitespace(given).replace("_", "");
    if (HEX.matcher(text).matches()) {
      return Long.decode(text).toString();
    }
    return FLOAT.matcher(text).matches()
        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
        : text;
  }
}
