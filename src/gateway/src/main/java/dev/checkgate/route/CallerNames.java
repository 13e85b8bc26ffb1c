package dev.checkgate.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Where callers' names come from, and how they are shown. A name may be a credential, so only its
 * label goes any further than this.
 *
 * @param header null if only client certificates name callers
 * @param reveal whether a label may show the name
 */
public record CallerNames(@Nullable String header, boolean reveal) {
  private static final int LONGEST_SHOWN = 64;
  private static final int HASH_BYTES = 8;

  /** Looked up at start-up, because the first look-up reads files. */
  private static final MessageDigest SHA_256 = sha256();

  /** A label is short, and tells names apart as well as the names themselves do. */
  String labelOf(String name) {
    if (name.isEmpty() || (reveal && name.length() <= LONGEST_SHOWN)) {
      return name;
    }
    try {
      byte[] digest = ((MessageDigest) SHA_256.clone()).digest(name.getBytes(UTF_8));
      String hash = HexFormat.of().formatHex(digest, 0, HASH_BYTES);
      return reveal ? name.substring(0, LONGEST_SHOWN) + "~" + hash : hash;
    } catch (CloneNotSupportedException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
