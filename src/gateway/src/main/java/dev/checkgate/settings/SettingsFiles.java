package dev.checkgate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.constructor.DuplicateKeyException;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.parser.ParserException;
import org.yaml.snakeyaml.scanner.ScannerException;

/** Spring Boot's loaders for settings files, a little changed. They keep Boot's precedence. */
public final class SettingsFiles {
  private SettingsFiles() {}

  /** Reads UTF-8, as YAML always is. Boot would read ISO 8859-1. */
  @Order(0)
  public static final class Properties extends PropertiesPropertySourceLoader {
    @Override
    public List<PropertySource<?>> load(String name, Resource file, @Nullable Charset encoding)
        throws IOException {
      try {
        return super.load(name, file, Objects.requireNonNullElse(encoding, UTF_8));
      } catch (IllegalStateException malformed) {
        throw unreadable(file, malformed);
      }
    }
  }

  /** Keeps scalars as they were written, and names the file in an error. */
  @Order(1)
  public static final class Yaml extends YamlPropertySourceLoader {
    @Override
    public List<PropertySource<?>> load(String name, Resource file) throws IOException {
      try {
        return super.load(name, new LiteralYaml(file));
      } catch (CharacterCodingException garbled) {
        throw new StartupException("Cannot read " + file.getDescription() + ": it is not UTF-8.");
      } catch (ScannerException malformed) {
        throw String.valueOf(malformed.getContext()).matches(".* an (alias|anchor)")
            ? needsQuotes(file, malformed)
            : unreadable(file, malformed);
      } catch (DuplicateKeyException | ParserException malformed) {
        throw unreadable(file, malformed);
      } catch (MarkedYAMLException aliasOrTag) {
        throw needsQuotes(file, aliasOrTag);
      } catch (YAMLException malformed) {
        throw unreadable(file, malformed);
      } catch (IllegalArgumentException notOfItsTag) {
        throw needsQuotes(file, "");
      }
    }
  }

  private static StartupException needsQuotes(Resource file, MarkedYAMLException at) {
    return needsQuotes(file, " in line " + (at.getProblemMark().getLine() + 1));
  }

  /** The library's own message would quote the value, which may be a key. */
  private static StartupException needsQuotes(Resource file, String where) {
    return new StartupException(
        "Cannot read "
            + file.getDescription()
            + ": a value"
            + where
            + " starts with *, & or !. Put it in quotes, as in '*'.");
  }

  private static StartupException unreadable(Resource file, RuntimeException malformed) {
    String message =
        String.valueOf(NestedExceptionUtils.getMostSpecificCause(malformed).getMessage());
    // A YAML error quotes the line, indented, and the line may hold a password.
    String cause = message.replaceAll("(?m)^ {4}.*\\R?", "").replace("'reader', ", "").strip();
    return new StartupException("Cannot read " + file.getDescription() + ": " + cause);
  }
}
