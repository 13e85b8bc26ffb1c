package dev.checkgate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.FileCopyUtils;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.KeyToken;
import org.yaml.snakeyaml.tokens.ScalarToken;
import org.yaml.snakeyaml.tokens.Token;

/**
 * A YAML file with quotes around whatever YAML would take for a number or a boolean, so that only a
 * setting's own type decides what {@code NO} or {@code 00417} means. Boot's loader has no such
 * option. Every line keeps its number.
 */
final class LiteralYaml extends ByteArrayResource {
  private static final Resolver TYPES = new Resolver();
  private static final Set<Tag> GUESSED = Set.of(Tag.BOOL, Tag.INT, Tag.FLOAT);

  /** Boot converts these itself, and would refuse {@code 10_000} as text. */
  private static final Pattern BOOTS_NUMBERS =
      Pattern.compile("(.*\\.)?(max-file-size|max-history|total-size-cap|quiet-period)");

  private final Resource file;

  LiteralYaml(Resource file) throws IOException {
    super(
        quoted(FileCopyUtils.copyToString(new UnicodeReader(file.getInputStream())))
            .getBytes(UTF_8));
    this.file = file;
  }

  private static String quoted(String text) {
    var options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    var scanner = new ScannerImpl(new StreamReader(new StringReader(text)), options);
    int[] codePoints = text.codePoints().toArray();
    var result = new StringBuilder();
    int copied = 0;
    boolean isKey = false;
    String key = "";
    while (scanner.checkToken()) {
      Token token = scanner.getToken();
      if (token instanceof ScalarToken scalar) {
        key = isKey ? scalar.getValue() : key;
        if (needsQuotes(scalar, isKey) && !BOOTS_NUMBERS.matcher(key).matches()) {
          result.append(new String(codePoints, copied, token.getStartMark().getIndex() - copied));
          result.append('\'').append(scalar.getValue()).append('\'');
          copied = token.getEndMark().getIndex();
        }
      }
      isKey = token instanceof KeyToken;
    }
    return result.append(new String(codePoints, copied, codePoints.length - copied)).toString();
  }

  private static boolean needsQuotes(ScalarToken scalar, boolean isKey) {
    Tag type = TYPES.resolve(NodeId.scalar, scalar.getValue(), scalar.getPlain());
    return GUESSED.contains(type) || (isKey && type.equals(Tag.NULL));
  }

  @Override
  public @Nullable String getFilename() {
    return file.getFilename();
  }

  @Override
  public String getDescription() {
    return file.getDescription();
  }
}
