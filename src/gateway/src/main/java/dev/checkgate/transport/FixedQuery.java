package dev.checkgate.transport;

import dev.checkgate.protocol.PercentEscapes;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The query in a validator's URL. Its values may be credentials, and no caller can change them. */
final class FixedQuery {
  /** Some servers also end a parameter at a semicolon. Each keeps the separator before it. */
  private static final Pattern PARAMETERS = Pattern.compile("(?=[&;])");

  private static final Pattern BRACKETS = Pattern.compile("[\\[\\]]");

  /** PHP reads these as underscores, and ends a name at a NUL. */
  private static final Pattern LIKE_UNDERSCORE = Pattern.compile("[. ]");

  private static final Pattern END_OF_NAME = Pattern.compile("[=\\x00]");

  private final @Nullable String text;
  private final List<String> names;

  FixedQuery(@Nullable String text) {
    this.text = text;
    this.names =
        text == null
            ? List.of()
            : parameters(text).map(FixedQuery::name).filter(name -> !name.isEmpty()).toList();
  }

  /** This query, and then what may pass of a caller's. */
  @Nullable String before(@Nullable String callers) {
    String rest = takenOutOf(callers);
    return text == null ? rest : rest == null ? text : text + "&" + rest;
  }

  /** The other query, without the parameters that a server could take for these. */
  @Nullable String takenOutOf(@Nullable String other) {
    if (other == null || names.isEmpty()) {
      return other;
    }
    String rest =
        parameters(other)
            .filter(parameter -> !collides(name(parameter)))
            .collect(Collectors.joining());
    return rest.isEmpty() ? null : rest.substring(1);
  }

  /** Both {@code a} and {@code a[b][c]} would replace {@code a[b]}, and {@code a[c]} would not. */
  private boolean collides(String name) {
    return !name.isEmpty()
        && names.stream().anyMatch(own -> own.startsWith(name) || name.startsWith(own));
  }

  private static Stream<String> parameters(String query) {
    return PARAMETERS.splitAsStream("&" + query);
  }

  /** One spelling for all that servers take as equal, with a bracket after each of its parts. */
  private static String name(String parameter) {
    String decoded = parameter.substring(1).replace('+', ' ');
    for (int i = 0; i < PercentEscapes.MOST_DECODINGS; i++) {
      decoded = PercentEscapes.decode(decoded);
    }
    return BRACKETS
        .splitAsStream(END_OF_NAME.split(decoded, 2)[0].toLowerCase(Locale.ROOT))
        .filter(part -> !part.isBlank())
        .map(part -> LIKE_UNDERSCORE.matcher(part.strip()).replaceAll("_") + "]")
        .collect(Collectors.joining());
  }
}
