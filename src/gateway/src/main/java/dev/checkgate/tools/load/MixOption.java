package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.Tool.require;

import dev.checkgate.tools.load.wire.Part;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads {@code --mix WEIGHT:NAME=VALUE|NAME=VALUE}. It is no picocli converter, because picocli's
 * errors quote the argument, which may hold a credential.
 */
final class MixOption {
  static final int MAX_PARTS = 16;

  private static final Pattern WEIGHT =
      Pattern.compile("(?=.*[1-9])\\d{0,6}(\\.\\d{1," + Interleaver.DECIMALS + "})?");
  private static final Pattern SEPARATOR = Pattern.compile("(?<!\\\\)\\|");
  private static final Pattern PRINTABLE_ASCII = Pattern.compile("[ -~]*");

  private MixOption() {}

  /** Throws {@link IllegalArgumentException} with words for the user. */
  static List<Part> parse(List<String> arguments) {
    require(arguments.size() <= MAX_PARTS, "--mix may be given at most " + MAX_PARTS + " times");
    return IntStream.range(0, arguments.size())
        .mapToObj(index -> part(index + 1, arguments.get(index)))
        .toList();
  }

  private static Part part(int number, String argument) {
    String where = "--mix #" + number;
    String[] halves = argument.split(":", 2);
    String weight = halves[0].strip();
    require(
        WEIGHT.matcher(weight).matches(),
        where + " must start with a weight from 0.000001 to 999999, as in '9:Name=value' or '0.5'");
    HttpHeaders headers = new DefaultHttpHeaders();
    if (halves.length == 2) {
      for (String header : SEPARATOR.split(halves[1], -1)) {
        add(headers, header.replace("\\|", "|"), where + ", header " + (headers.size() + 1));
      }
    }
    return new Part(PartLabel.of(number, headers), new BigDecimal(weight), headers);
  }

  private static void add(HttpHeaders headers, String header, String where) {
    int equals = header.indexOf('=');
    String name = header.substring(0, Math.max(0, equals)).strip();
    require(
        !name.isEmpty() && HttpHeaderValidationUtil.validateToken(name) == -1,
        where + " must look like Name=value. Put | between headers, and \\| for a | in a value");
    require(PRINTABLE_ASCII.matcher(header).matches(), where + " may hold only printable ASCII");
    require(!headers.contains(name), where + " repeats the name of an earlier one");
    headers.add(name, header.substring(equals + 1).strip());
  }
}
